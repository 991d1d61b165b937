// Matches ready tasks with workers' credit.
//
// Free slots are filled before anyone prefetches, a task to each worker in turn. Of a worker's
// queues, the one of which it holds the fewest tasks goes next, so slow work can't crowd out quick.
#ifndef TENURE_BROKER_CORE_DISPATCHER_H_
#define TENURE_BROKER_CORE_DISPATCHER_H_

#include <vector>

#include "broker/core/lifecycle.h"
#include "broker/core/schedule.h"
#include "broker/core/session_table.h"
#include "broker/core/state.h"

namespace tenure::broker {

class Dispatcher {
 public:
  // Tokens count up from `first_token`, which should be random.
  Dispatcher(State& state, Schedule& schedule, SessionTable& sessions, Lifecycle& lifecycle,
             LeaseToken first_token)
      : state_(state),
        schedule_(schedule),
        sessions_(sessions),
        lifecycle_(lifecycle),
        next_token_(first_token) {}

  // Grants a bounded number of leases. It looks only at sessions whose lot has changed.
  void Dispatch();

 private:
  // What one session gets in one round.
  struct Share {
    struct Pick {
      TaskRef task;
      uint32_t subscription;
    };

    Session* session;
    // A heap of the subscriptions that may have a task, the most deserving on top.
    std::vector<uint32_t> candidates;
    std::vector<Pick> picks;
  };

  std::vector<Share> OpenShares();
  void Deal(std::vector<Share>& shares, bool (Session::*has_room)() const, size_t& budget);
  bool PickOne(Share& share);
  void Grant(const Share& share);

  State& state_;
  Schedule& schedule_;
  SessionTable& sessions_;
  Lifecycle& lifecycle_;
  LeaseToken next_token_;
  uint64_t picks_made_ = 0;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_DISPATCHER_H_
