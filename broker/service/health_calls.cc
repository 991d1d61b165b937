// gRPC's health protocol. The broker listens only once it has loaded, and ends every call with
// UNAVAILABLE when it stops, so a call that gets this far finds it serving.
#include <absl/strings/str_cat.h>

#include "broker/service/replying_call.h"
#include "grpc/health/v1/health.pb.h"
#include "proto/text.h"

namespace tenure::broker {
namespace {

class HealthCall final : public ReplyingCall {
 public:
  HealthCall(CallStart start, bool watches) : ReplyingCall(std::move(start)), watches_(watches) {}

  absl::Status Receive(Incoming incoming) override {
    using Response = grpc::health::v1::HealthCheckResponse;
    const std::string& service = incoming.As<grpc::health::v1::HealthCheckRequest>()->service();
    const bool known = service.empty() || service == "tenure.v1.BrokerService" ||
                       service == "tenure.v1.GroupService" || service == "tenure.v1.AdminService";
    if (!known && !watches_)
      return absl::NotFoundError(absl::StrCat("no service ", Quoted(service)));
    const auto response = std::make_shared<Response>();
    response->set_status(known ? Response::SERVING : Response::SERVICE_UNKNOWN);
    replies().Send({response, watches_ ? std::nullopt : std::optional(absl::OkStatus())});
    return absl::OkStatus();
  }

 private:
  const bool watches_;
};

}  // namespace

std::shared_ptr<Call> NewHealthCheckCall(CallStart start) {
  return std::make_shared<HealthCall>(std::move(start), /*watches=*/false);
}

std::shared_ptr<Call> NewHealthWatchCall(CallStart start) {
  return std::make_shared<HealthCall>(std::move(start), /*watches=*/true);
}

}  // namespace tenure::broker
