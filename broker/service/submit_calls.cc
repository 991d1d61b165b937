// Submit, SubmitBatches and SubmitStream.
#include "broker/service/replying_call.h"
#include "broker/service/submitting.h"

namespace tenure::broker {
namespace {

class SubmitCall final : public ReplyingCall {
 public:
  using ReplyingCall::ReplyingCall;

  absl::Status Receive(Incoming incoming) override {
    SubmitCommand command =
        PrepareSubmit(AsOneBatch(*incoming.As<v1::SubmitRequest>()), incoming.wire_bytes, this);
    command.dropped = dropped();
    command.done = [self = Shared(this)](const absl::StatusOr<stored::Receipt>& receipt) {
      self->Finish(SingleResponse(receipt));
    };
    return PostSubmit(route(), std::move(command));
  }
};

class SubmitBatchesCall final : public ReplyingCall {
 public:
  SubmitBatchesCall(CallStart start, bool streams)
      : ReplyingCall(std::move(start)), streams_(streams) {}

  absl::Status Receive(Incoming incoming) override {
    const auto request = incoming.As<v1::SubmitBatchesRequest>();
    SubmitCommand command = PrepareSubmit(request, incoming.wire_bytes, this);
    command.dropped = dropped();
    command.done = [self = Shared(this), request, ticket = replies().Reserve(incoming.wire_bytes)](
                       const absl::StatusOr<stored::Receipt>& receipt) {
      Outgoing reply;
      if (receipt.ok()) reply.message = BatchesResponse(*request, *receipt);
      if (!receipt.ok() || !self->streams_) reply.end = receipt.status();
      self->replies().Fill(ticket, std::move(reply));
    };
    if (streams_) command.still_waiting = [self = Shared(this)] { self->SayStillWaiting(); };
    return PostSubmit(route(), std::move(command));
  }

  void EndOfRequests() override { replies().Send({.end = absl::OkStatus()}); }

 private:
  void SayStillWaiting() {
    const auto response = std::make_shared<v1::SubmitBatchesResponse>();
    response->set_still_waiting(true);
    replies().SendAside({response});
  }

  const bool streams_;
};

}  // namespace

std::shared_ptr<Call> NewSubmitCall(CallStart start) {
  return std::make_shared<SubmitCall>(std::move(start));
}

std::shared_ptr<Call> NewSubmitBatchesCall(CallStart start) {
  return std::make_shared<SubmitBatchesCall>(std::move(start), /*streams=*/false);
}

std::shared_ptr<Call> NewSubmitStreamCall(CallStart start) {
  return std::make_shared<SubmitBatchesCall>(std::move(start), /*streams=*/true);
}

}  // namespace tenure::broker
