add_subdirectory(core)
add_subdirectory(store)
add_subdirectory(journal)
add_subdirectory(runtime)
add_subdirectory(service)
add_subdirectory(rpc)

tenure_program(tenure-broker
  SOURCES flags.cc main.cc
  DEPS tenure_rpc tenure_program_support spdlog::spdlog)
