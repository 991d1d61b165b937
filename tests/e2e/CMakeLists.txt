tenure_program(tenure-test-worker
  SOURCES threaded_worker.cc
  DEPS tenure_worker)

tenure_test(tenure_e2e_test
  SOURCES fixture.cc raw_api.cc
          broker_test.cc cli_test.cc command_test.cc fan_in_test.cc lease_test.cc limit_test.cc
          lines_test.cc map_group_test.cc network_test.cc operating_test.cc restart_test.cc
          setting_test.cc size_test.cc survival_test.cc time_test.cc
  DEPS tenure_client tenure_worker tenure_proto tenure_stubs tenure_test_harness)
target_compile_definitions(tenure_e2e_test PRIVATE TENURE_DOCS_FOLDER="${PROJECT_SOURCE_DIR}/docs")
add_dependencies(tenure_e2e_test tenure tenure-worker tenure-test-worker tenure-broker)
