// Await.
#include <absl/strings/str_cat.h>

#include <atomic>

#include "broker/service/replying_call.h"
#include "proto/limits.h"
#include "proto/status_macros.h"
#include "proto/validation.h"

namespace tenure::broker {
namespace {

// It answers by itself until the namespace exists, and from a feed after that.
class AwaitCall final : public ReplyingCall {
 public:
  AwaitCall(CallStart start, Wake wake) : ReplyingCall(std::move(start)), wake_(std::move(wake)) {}

  absl::Status Receive(Incoming incoming) override {
    const auto request = incoming.As<v1::AwaitRequest>();
    TENURE_RETURN_IF_ERROR(ValidateCount("IDs", request->task_ids_size(), kMaxItemsPerMessage));
    TENURE_ASSIGN_OR_RETURN(Namespace* const space, route().Find(request->namespace_()));
    if (space == nullptr) {
      const auto response = std::make_shared<v1::AwaitResponse>();
      *response->mutable_unknown_task_ids() = request->task_ids();
      replies().Fill(replies().Reserve(incoming.wire_bytes), {response});
      return absl::OkStatus();
    }
    if (feed_ == nullptr) {
      feed_ = std::make_shared<OutcomeFeed>(space->context(), wake_);
      has_feed_ = true;
    }
    if (feed_->Expect(request->task_ids_size()) > kMaxAwaitedTasks) {
      return absl::ResourceExhaustedError(
          absl::StrCat("one stream may await at most ", kMaxAwaitedTasks, " tasks"));
    }
    space->Post([feed = feed_, request](Loop& loop) { loop.awaited().Add(feed, *request); });
    return absl::OkStatus();
  }

  void EndOfRequests() override {
    if (feed_ == nullptr) {
      replies().Send({.end = absl::OkStatus()});
      return;
    }
    feed_->ExpectNoMore();
    wake_();
  }

  void Drop() override {
    if (feed_ == nullptr) return;
    route().space()->Post([feed = feed_](Loop& loop) { loop.awaited().Remove(*feed); });
  }

  Outgoing Pull() override {
    Outgoing reply = replies().Pull();
    return reply.message != nullptr || !has_feed_ ? reply : feed_->Pull();
  }

 private:
  const Wake wake_;
  std::shared_ptr<OutcomeFeed> feed_;
  std::atomic<bool> has_feed_ = false;
};

}  // namespace

std::shared_ptr<Call> NewAwaitCall(CallStart start) {
  Wake wake = start.wake;
  return std::make_shared<AwaitCall>(std::move(start), std::move(wake));
}

}  // namespace tenure::broker
