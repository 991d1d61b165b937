// A call of GroupService or AdminService: one request, which runs on its namespace's loop.
#ifndef TENURE_BROKER_SERVICE_OPERATION_CALL_H_
#define TENURE_BROKER_SERVICE_OPERATION_CALL_H_

#include <atomic>
#include <memory>

#include "broker/runtime/operations.h"
#include "broker/service/operation_rules.h"
#include "broker/service/replying_call.h"
#include "proto/status_macros.h"

namespace tenure::broker {

// Whether an operation may add to a namespace, and so creates it.
enum class Adds : bool { kNo, kYes };

template <typename Request, typename Response, Adds kAdds>
class OperationCall final : public ReplyingCall {
 public:
  using ReplyingCall::ReplyingCall;

  absl::Status Receive(Incoming incoming) override {
    const auto request = incoming.As<Request>();
    TENURE_RETURN_IF_ERROR(CheckRules(*request));
    const std::string& name = request->namespace_();
    TENURE_ASSIGN_OR_RETURN(space_,
                            kAdds == Adds::kYes ? route().FindOrCreate(name) : route().Find(name));
    if (space_ == nullptr) space_ = &route().directory().Empty();
    const auto send = [self = Shared(this)](absl::StatusOr<Response> response) {
      self->answered_ = true;
      self->Finish(std::move(response));
    };
    const Reply<Response> reply{send, this, dropped()};
    space_->Post([request, reply](Loop& loop) { Perform(loop, *request, reply); });
    return absl::OkStatus();
  }

  void Drop() override {
    ReplyingCall::Drop();
    if (answered_ || space_ == nullptr) return;
    space_->Post([this](Loop& loop) { loop.group_waits().Abandon(this); });
  }

 private:
  Namespace* space_ = nullptr;
  std::atomic<bool> answered_ = false;
};

template <typename Request, typename Response, Adds kAdds = Adds::kNo>
std::shared_ptr<Call> NewOperationCall(CallStart start) {
  return std::make_shared<OperationCall<Request, Response, kAdds>>(std::move(start));
}

}  // namespace tenure::broker

#endif  // TENURE_BROKER_SERVICE_OPERATION_CALL_H_
