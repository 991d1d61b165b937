// Where each task waits: in its queue or at a gate, and for the next time that matters to it.
#ifndef TENURE_BROKER_CORE_AGENDA_H_
#define TENURE_BROKER_CORE_AGENDA_H_

#include "broker/core/bindings.h"
#include "broker/core/limit_table.h"
#include "broker/core/queue_table.h"
#include "broker/core/state.h"
#include "broker/core/timer_queue.h"

namespace tenure::broker {

// A task's place follows from its fields. So withdraw it before anything changes them, and place it
// again afterwards.
class Agenda {
 public:
  Agenda(State& state, const Bindings& bindings, QueueTable& queues, LimitTable& limits)
      : state_(state), bindings_(bindings), queues_(queues), limits_(limits) {}

  void Place(TaskRef task);
  void Withdraw(TaskRef task);

  // A task whose wait is over or whose time has run out. It stays placed.
  TaskRef FirstDue() const;
  WallTime NextDue() const { return timers_.NextDue(); }

 private:
  void LeaveGate(Gate& gate, Queue& queue, const ReadyQueue::Place& place);

  State& state_;
  const Bindings& bindings_;
  QueueTable& queues_;
  LimitTable& limits_;
  TimerQueue<WallTime, TaskNumber> timers_;
};

// When `start_within` fails the task: never, once it has been leased and may have started.
inline WallTime StartLimit(const Task& task) {
  return task.attempts == 0 && task.state != v1::TASK_STATE_RUNNING ? task.start_by : kNever;
}

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_AGENDA_H_
