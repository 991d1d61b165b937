// ListNamespaces.
#include "broker/service/replying_call.h"
#include "tenure/v1/admin.pb.h"

namespace tenure::broker {
namespace {

class ListNamespacesCall final : public ReplyingCall {
 public:
  using ReplyingCall::ReplyingCall;

  absl::Status Receive(Incoming /*incoming*/) override {
    absl::StatusOr<v1::ListNamespacesResponse> response = v1::ListNamespacesResponse();
    for (std::string& name : route().directory().Names()) response->add_names(std::move(name));
    Finish(std::move(response));
    return absl::OkStatus();
  }
};

}  // namespace

std::shared_ptr<Call> NewListNamespacesCall(CallStart start) {
  return std::make_shared<ListNamespacesCall>(std::move(start));
}

}  // namespace tenure::broker
