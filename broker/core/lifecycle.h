// The changes of a task's state. Each makes its record, and brings along all that hangs on the
// task: its limits, mailbox, group, children and dependents.
#ifndef TENURE_BROKER_CORE_LIFECYCLE_H_
#define TENURE_BROKER_CORE_LIFECYCLE_H_

#include <deque>
#include <optional>
#include <string>

#include "broker/core/agenda.h"
#include "broker/core/bindings.h"
#include "broker/core/dependencies.h"
#include "broker/core/gatekeeper.h"
#include "broker/core/labels.h"
#include "broker/core/retry_rules.h"
#include "broker/core/session_table.h"
#include "broker/core/state.h"
#include "broker/core/timer_queue.h"

namespace tenure::broker {

// Every task given to it has entered, and is placed in the agenda.
class Lifecycle {
 public:
  struct Parts {
    State& state;
    Random& random;
    Labels& labels;
    GroupTree& groups;
    Bindings& bindings;
    Dependencies& dependencies;
    Agenda& agenda;
    Gatekeeper& gatekeeper;
    SessionTable& sessions;
  };

  explicit Lifecycle(const Parts& parts) : parts_(parts), state_(parts.state) {}

  // For a task that is new or just loaded. Its inputs must be in the state first.
  void Enter(TaskRef task);
  // Makes a waiting task ready if nothing holds it back any more.
  void Promote(TaskRef task);

  // Does nothing to a task that has ended. A running one is told to stop, and keeps its lease.
  void End(TaskRef task, v1::EndReason reason, const std::string& error = {});
  // Why an unfinished task must end, if its time has run out or its group is cancelled.
  v1::EndReason DoomOf(TaskRef task) const;
  // Ends such a task, and says whether it did.
  bool EndIfDoomed(TaskRef task);
  // Fails a task, unless it runs regardless. `fate` is as in "was purged".
  void FailForInput(TaskRef task, TaskId input, std::string_view fate);

  // The task must have a lease. It then ends or waits for its next attempt.
  void EndLease(TaskRef task, AttemptEnd end);

  // Begins to back up the worker's own enforcement of the task's timeout, if it has one.
  void WatchTimeout(TaskRef task, Lease& lease);

  // Acts on one timer that is due. False if none is.
  bool FireTimer();

  uint32_t LabelOf(TaskRef task);

 private:
  // A task that another's change may have freed or doomed.
  struct Consequence {
    TaskNumber task;
    // Set if that was an input which didn't succeed.
    std::optional<std::pair<TaskId, v1::TaskState>> bad_input;
  };

  template <typename Fill>
  void Step(TaskRef task, const Fill& fill);
  void Ended(TaskRef task, const Binding& binding);
  void Retired(TaskRef task, const Binding& binding);
  void FollowConsequences();
  void CheckTimeout(TaskRef task);
  void SetTimeoutCheck(TaskNumber task, Lease& lease, Uptime time);

  const Parts parts_;
  State& state_;
  TimerQueue<Uptime, TaskNumber> timeout_checks_;
  // A list and not recursion, as a chain of dependents may be of any length.
  std::deque<Consequence> consequences_;
  bool following_ = false;
};

// Why the handler of a leased task should have stopped by now, if it should.
std::optional<v1::StopReason> ReasonToStop(const Task& task, const Lease& lease);

// "failed", "was cancelled", or for a task that is gone, "no longer exists".
std::string_view FateOf(v1::TaskState state);

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_LIFECYCLE_H_
