add_subdirectory(harness)
add_subdirectory(e2e)
add_subdirectory(bench)
