set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
file(GLOB_RECURSE all_protos CONFIGURE_DEPENDS *.proto)

# Makes a library of what protoc generates from PROTOS: messages, or with GRPC, service stubs.
function(tenure_generated_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "GRPC" "" "PROTOS;DEPS")
  if(arg_GRPC)
    set(suffix grpc.pb)
    set(output --grpc_out=${generated} --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
  else()
    set(suffix pb)
    set(output --cpp_out=${generated})
  endif()
  list(TRANSFORM arg_PROTOS REPLACE "(.*)proto$" "${generated}/\\1${suffix}.cc" OUTPUT_VARIABLE sources)
  list(TRANSFORM sources REPLACE "cc$" "h" OUTPUT_VARIABLE headers)
  add_custom_command(
    OUTPUT ${sources} ${headers}
    COMMAND protobuf::protoc ${output} ${arg_PROTOS}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS ${all_protos})
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
  target_include_directories(${name} SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
  target_link_libraries(${name} PUBLIC protobuf::libprotobuf ${arg_DEPS})
endfunction()

tenure_generated_library(tenure_messages
  PROTOS
    tenure/v1/admin.proto tenure/v1/broker.proto tenure/v1/event.proto tenure/v1/group.proto
    tenure/v1/task.proto tenure/v1/work.proto)
tenure_generated_library(tenure_stored_messages
  PROTOS tenure/stored/v1/records.proto tenure/stored/v1/rows.proto
  DEPS tenure_messages)
tenure_generated_library(tenure_standard_health PROTOS grpc/health/v1/health.proto)
tenure_generated_library(tenure_stubs GRPC
  PROTOS tenure/v1/broker.proto
  DEPS tenure_messages gRPC::grpc++)

tenure_library(tenure_proto
  SOURCES text.cc validation.cc
  DEPS tenure_messages absl::status absl::statusor absl::strings absl::time)
target_include_directories(tenure_proto SYSTEM PRIVATE ${UTF8CPP_INCLUDE_DIR})
