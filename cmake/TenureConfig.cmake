# Read by find_package(Tenure). Defines Tenure::client and Tenure::worker.
include(${CMAKE_CURRENT_LIST_DIR}/sdk_dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/TenureTargets.cmake)
