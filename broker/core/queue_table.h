// The queues that have tasks, workers or settings. Any other queue takes no memory.
#ifndef TENURE_BROKER_CORE_QUEUE_TABLE_H_
#define TENURE_BROKER_CORE_QUEUE_TABLE_H_

#include <absl/container/btree_map.h>

#include <memory>
#include <string>
#include <vector>

#include "broker/core/queue.h"
#include "broker/core/state.h"
#include "broker/core/timer_queue.h"

namespace tenure::broker {

class QueueTable {
 public:
  using Queues = absl::btree_map<std::string, std::unique_ptr<Queue>>;

  explicit QueueTable(State& state);

  // A queue stays at one address while it has a user.
  Queue& Acquire(const std::string& name);
  void Release(Queue& queue);
  // Null if there is none.
  Queue* Find(const std::string& name) const;
  const Queues& all() const { return queues_; }

  // Changes the fields that `changes` sets, durably.
  void Update(const std::string& name, const v1::QueueSettings& changes);
  bool HasSettings(const std::string& name) const;
  // How many queues have settings.
  size_t configured() const { return configured_; }

  // Whether its own settings allow a lease now. If a token is missing, it is stirred when that
  // comes.
  bool MayLease(Queue& queue);

  // Has the next dispatch look at the queue.
  void Stir(Queue& queue) {
    if (!std::exchange(queue.stirred, true)) stirred_.push_back(&queue);
  }
  // The same, for a queue that may have gained room to lease.
  void Unstall(Queue& queue) {
    queue.stalled = false;
    Stir(queue);
  }
  const std::vector<Queue*>& stirred() const { return stirred_; }
  // Adds the subscribers of the stirred queues that have a task, and leaves none stirred.
  void TakeStirred(std::vector<SessionId>& sessions);

  bool FireTimer();
  Uptime NextDue() const { return timers_.NextDue(); }

 private:
  void Configure(Queue& queue, v1::QueueSettings settings, TokenBucket::Start start);
  void SetTimer(Queue& queue, Uptime time);

  State& state_;
  Queues queues_;
  std::vector<Queue*> stirred_;
  TimerQueue<Uptime, std::pair<uint64_t, Queue*>> timers_;
  uint64_t serials_ = 0;
  size_t configured_ = 0;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_QUEUE_TABLE_H_
