tenure_test(tenure_sdk_test
  SOURCES client_test.cc example_test.cc pace_test.cc worker_test.cc
  DEPS tenure_client tenure_worker tenure_test_harness)
add_dependencies(tenure_sdk_test example-ten-tasks)
