tenure_test(tenure_sdk_test
  SOURCES admin_test.cc client_test.cc context_test.cc example_test.cc group_test.cc pace_test.cc
          pattern_test.cc watch_test.cc worker_test.cc
  DEPS tenure_client tenure_worker tenure_test_harness absl::strings PkgConfig::httplib)
# Parsing GoogleTest is most of the cost of each file.
set_target_properties(tenure_sdk_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 5)
target_compile_definitions(tenure_sdk_test PRIVATE TENURE_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
add_dependencies(tenure_sdk_test all-examples)
