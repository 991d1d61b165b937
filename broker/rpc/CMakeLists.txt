tenure_library(tenure_rpc
  SOURCES rpc_server.cc rpc_stream.cc
  DEPS tenure_service
  PRIVATE_DEPS gRPC::grpc++ gRPC::grpc++_reflection)
