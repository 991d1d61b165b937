// Watch.
#include <atomic>

#include "broker/service/calls.h"
#include "broker/service/operation_rules.h"
#include "broker/service/route.h"
#include "proto/status_macros.h"

namespace tenure::broker {
namespace {

class WatchCall final : public Call {
 public:
  explicit WatchCall(CallStart start) : route_(start.directory), wake_(std::move(start.wake)) {}

  absl::Status Receive(Incoming incoming) override {
    const auto request = incoming.As<v1::WatchRequest>();
    TENURE_RETURN_IF_ERROR(CheckRules(*request));
    TENURE_ASSIGN_OR_RETURN(Namespace* const space, route_.FindOrCreate(request->namespace_()));
    feed_ = std::make_shared<EventFeed>(space->context(), wake_);
    has_feed_ = true;
    space->Post([feed = feed_, request](Loop& loop) { loop.watchers().Add(feed, *request); });
    return absl::OkStatus();
  }

  void Drop() override {
    if (has_feed_)
      route_.space()->Post([feed = feed_](Loop& loop) { loop.watchers().Remove(*feed); });
  }

  Outgoing Pull() override { return has_feed_ ? feed_->Pull() : Outgoing{}; }

 private:
  Route route_;
  const Wake wake_;
  std::shared_ptr<EventFeed> feed_;
  std::atomic<bool> has_feed_ = false;
};

}  // namespace

std::shared_ptr<Call> NewWatchCall(CallStart start) {
  return std::make_shared<WatchCall>(std::move(start));
}

}  // namespace tenure::broker
