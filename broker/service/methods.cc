#include "broker/service/methods.h"

#include "grpc/health/v1/health.pb.h"
#include "tenure/v1/broker.pb.h"

namespace tenure::broker {
namespace {

// The method of that name, in the service of the file that declares `InFile`.
template <typename InFile>
Method Serve(const char* name, std::shared_ptr<Call> (*new_call)(CallStart)) {
  const auto* method = InFile::descriptor()->file()->service(0)->FindMethodByName(name);
  return {method,
          google::protobuf::MessageFactory::generated_factory()->GetPrototype(method->input_type()),
          new_call};
}

}  // namespace

std::vector<std::vector<Method>> ServedMethods() {
  constexpr auto kBroker = Serve<v1::SubmitRequest>;
  constexpr auto kHealth = Serve<grpc::health::v1::HealthCheckRequest>;
  return {
      {
          kBroker("Submit", NewSubmitCall),
          kBroker("SubmitBatches", NewSubmitBatchesCall),
          kBroker("SubmitStream", NewSubmitStreamCall),
          kBroker("GetTask", NewGetTaskCall),
          kBroker("Await", NewAwaitCall),
          kBroker("Run", NewRunCall),
          kBroker("Cancel", NewCancelCall),
          kBroker("Work", NewWorkCall),
      },
      {
          kHealth("Check", NewHealthCheckCall),
          kHealth("Watch", NewHealthWatchCall),
      },
  };
}

}  // namespace tenure::broker
