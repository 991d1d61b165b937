tenure_library(tenure_test_harness
  SOURCES broker.cc loopback.cc process.cc proxy.cc temp_folder.cc wait.cc
  DEPS absl::core_headers absl::synchronization Threads::Threads
  PRIVATE_DEPS absl::strings)
target_compile_definitions(tenure_test_harness PRIVATE
  TENURE_PROGRAM_FOLDER="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
