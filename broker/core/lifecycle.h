// The ways in which a task or its lease ends. Each makes the record, and keeps the schedule and the
// sessions in step with it.
#ifndef TENURE_BROKER_CORE_LIFECYCLE_H_
#define TENURE_BROKER_CORE_LIFECYCLE_H_

#include <optional>

#include "broker/core/retry_rules.h"
#include "broker/core/schedule.h"
#include "broker/core/session_table.h"
#include "broker/core/state.h"
#include "broker/core/timer_queue.h"

namespace tenure::broker {

// Every task given to it is placed in the schedule, and is so afterwards unless it has retired.
class Lifecycle {
 public:
  Lifecycle(State& state, Schedule& schedule, SessionTable& sessions, Random& random)
      : state_(state), schedule_(schedule), sessions_(sessions), random_(random) {}

  // Does nothing to a task that has ended. A running one is told to stop, and keeps its lease.
  void End(TaskRef task, v1::TaskState state, v1::EndReason reason);

  // Ends the task if its deadline or its limit on starting has passed, and says whether it did.
  bool EndIfOverdue(TaskRef task);

  // The task must have a lease. It then ends or waits for its next attempt.
  void EndLease(TaskRef task, AttemptEnd end);

  // Begins to back up the worker's own enforcement of the task's timeout, if it has one.
  void WatchTimeout(TaskRef task, Lease& lease);

  // Acts on one timer that is due. False if none is.
  bool FireTimer();

 private:
  void CheckTimeout(TaskRef task);
  void SetTimeoutCheck(TaskNumber task, Lease& lease, Uptime time);

  State& state_;
  Schedule& schedule_;
  SessionTable& sessions_;
  Random& random_;
  TimerQueue<Uptime, TaskNumber> timeout_checks_;
};

// Why the handler of a leased task should have stopped by now, if it should.
std::optional<v1::StopReason> ReasonToStop(const Task& task, const Lease& lease);

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_LIFECYCLE_H_
