// Matches ready tasks with workers' credit.
//
// Free slots are filled before anyone prefetches, a task to each worker in turn. Of a worker's
// queues, the one of which it holds the fewest tasks goes next, so slow work can't crowd out quick.
#ifndef TENURE_BROKER_CORE_DISPATCHER_H_
#define TENURE_BROKER_CORE_DISPATCHER_H_

#include <vector>

#include "broker/core/lifecycle.h"
#include "broker/core/task_snapshot.h"

namespace tenure::broker {

class Dispatcher {
 public:
  // Tokens count up from `first_token`, which should be random.
  Dispatcher(const Lifecycle::Parts& parts, QueueTable& queues, Lifecycle& lifecycle,
             LeaseToken first_token)
      : parts_(parts),
        state_(parts.state),
        queues_(queues),
        lifecycle_(lifecycle),
        next_token_(first_token) {}

  // Does a bounded amount of work. It looks only at sessions, queues and gates whose lot has
  // changed.
  void Dispatch();
  // Whether another round would get further.
  bool has_work() const { return cut_short_ || parts_.gatekeeper.has_work(); }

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
  bool TryOne(Share& share);
  void Offer(TaskRef task, uint32_t subscription, Share& share);
  void Grant(const Share& share, Camera& camera);

  const Lifecycle::Parts parts_;
  State& state_;
  QueueTable& queues_;
  Lifecycle& lifecycle_;
  LeaseToken next_token_;
  uint64_t picks_made_ = 0;
  size_t ended_ = 0;
  bool cut_short_ = false;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_DISPATCHER_H_
