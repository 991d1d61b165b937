// The base of calls that answer with whole messages, and not from a feed.
#ifndef TENURE_BROKER_SERVICE_REPLYING_CALL_H_
#define TENURE_BROKER_SERVICE_REPLYING_CALL_H_

#include <absl/status/statusor.h>

#include <atomic>
#include <memory>
#include <utility>

#include "broker/service/call.h"
#include "broker/service/calls.h"
#include "broker/service/replies.h"
#include "broker/service/route.h"

namespace tenure::broker {

class ReplyingCall : public Call {
 public:
  explicit ReplyingCall(CallStart start)
      : route_(start.directory), replies_(std::move(start.wake)) {}

  bool WantsRequest() override { return !replies_.full(); }
  void Drop() override { dropped_ = true; }
  Outgoing Pull() override { return replies_.Pull(); }

 protected:
  // Ends the call with a last response, or with an error.
  template <typename Response>
  void Finish(absl::StatusOr<Response> response) {
    Outgoing last{.end = response.status()};
    if (response.ok()) last.message = std::make_shared<Response>(*std::move(response));
    replies_.Send(std::move(last));
  }

  // Set once the call is over. It keeps the call alive.
  std::shared_ptr<const std::atomic<bool>> dropped() { return {shared_from_this(), &dropped_}; }

  Route& route() { return route_; }
  Replies& replies() { return replies_; }

 private:
  Route route_;
  Replies replies_;
  std::atomic<bool> dropped_ = false;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_SERVICE_REPLYING_CALL_H_
