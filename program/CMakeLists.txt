tenure_library(tenure_program_support
  SOURCES command_line.cc duration_text.cc
  DEPS CLI11::CLI11 absl::statusor
  PRIVATE_DEPS tenure_proto absl::synchronization)
target_compile_definitions(tenure_program_support PRIVATE TENURE_VERSION="${PROJECT_VERSION}")
