// How long a client's calls keep trying.
#ifndef TENURE_CLIENT_CPP_PATIENCE_H_
#define TENURE_CLIENT_CPP_PATIENCE_H_

#include <algorithm>
#include <chrono>

#include "client/cpp/clock.h"
#include "client/cpp/transport/brokers.h"
#include "tenure/client.h"

namespace tenure::sdk {

class Patience {
 public:
  Patience(const Brokers& brokers, const ClientOptions& options)
      : brokers_(brokers),
        give_up_after_(options.give_up_after),
        connect_timeout_(std::min(options.connect_timeout, options.give_up_after)),
        wait_for_room_(std::clamp<Duration>(
            options.wait_for_room.value_or(give_up_after_ - margin()), {}, kMaxSubmitWait)) {}

  Duration connect_timeout() const { return connect_timeout_; }

  // It grows once a broker has been reached, so ask again after each attempt.
  Duration limit() const { return brokers_.reached() ? give_up_after_ : connect_timeout_; }

  // The same for a submit, which may wait for room.
  Duration submit_limit() const { return brokers_.reached() ? submit_after() : connect_timeout_; }

  // The time to leave for a broker's answer to travel.
  Duration margin() const {
    return std::min<Duration>(give_up_after_ / 4, std::chrono::seconds(1));
  }

  // How long a submit may wait for room, so that overload ends as a refusal before `give_up_at`
  // and not as an unknown outcome.
  Duration WaitForRoom(Instant give_up_at) const {
    return std::min(wait_for_room_, Until(give_up_at - margin()));
  }

  Instant GiveUpAtOnceReached(Instant start) const { return start + submit_after(); }

 private:
  Duration submit_after() const { return std::max(give_up_after_, wait_for_room_ + margin()); }

  const Brokers& brokers_;
  Duration give_up_after_;
  Duration connect_timeout_;
  Duration wait_for_room_;
};

}  // namespace tenure::sdk

#endif  // TENURE_CLIENT_CPP_PATIENCE_H_
