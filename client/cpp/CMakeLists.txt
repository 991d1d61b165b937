tenure_library(tenure_client
  SOURCES admin.cc admin_messages.cc attached_run.cc awaiter.cc caller.cc client.cc
          failure_ledger.cc group.cc link.cc messages.cc receipt.cc scope.cc submit_trail.cc
          submitter.cc task.cc transport/brokers.cc transport/call.cc transport/exchange.cc
          transport/stream.cc watcher.cc
  DEPS absl::status absl::statusor
  PRIVATE_DEPS tenure_proto gRPC::grpc++ absl::cleanup absl::flat_hash_map absl::node_hash_map
               absl::random_random Threads::Threads)
target_compile_features(tenure_client PUBLIC cxx_std_20)
target_include_directories(tenure_client PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
set_target_properties(tenure_client PROPERTIES EXPORT_NAME client)
add_library(Tenure::client ALIAS tenure_client)
