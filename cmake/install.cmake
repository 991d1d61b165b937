# Installs the broker, the API, and the SDK as the package Tenure. The other two programs are
# installed from their own folders.
include(CMakePackageConfigHelpers)

install(TARGETS tenure-broker)
install(DIRECTORY proto/tenure/v1 DESTINATION ${CMAKE_INSTALL_DATADIR}/tenure/proto/tenure)

# The SDK's libraries are static, so the two that they link with privately go with them.
set_target_properties(tenure_proto PROPERTIES EXPORT_NAME internal_proto)
set_target_properties(tenure_messages PROPERTIES EXPORT_NAME internal_messages)
install(TARGETS tenure_client tenure_worker tenure_proto tenure_messages
  EXPORT TenureTargets
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY client/cpp/include/tenure worker/include/tenure TYPE INCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Tenure)
write_basic_package_version_file(TenureConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT TenureTargets NAMESPACE Tenure:: DESTINATION ${package_folder})
install(
  FILES cmake/TenureConfig.cmake cmake/sdk_dependencies.cmake
        ${PROJECT_BINARY_DIR}/TenureConfigVersion.cmake
  DESTINATION ${package_folder})
