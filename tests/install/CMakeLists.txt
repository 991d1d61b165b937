tenure_test(tenure_install_test SOURCES install_test.cc DEPS tenure_test_harness)
# The outside project gets this build's compiler and flags, so that sanitized libraries link too.
target_compile_definitions(tenure_install_test PRIVATE
  BUILD_FOLDER="${PROJECT_BINARY_DIR}"
  CMAKE="${CMAKE_COMMAND}"
  COMPILER="${CMAKE_CXX_COMPILER}"
  FLAGS="${CMAKE_CXX_FLAGS}"
  GENERATOR="${CMAKE_GENERATOR}"
  PROJECT_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/project")
add_dependencies(tenure_install_test tenure tenure-broker tenure-worker)
