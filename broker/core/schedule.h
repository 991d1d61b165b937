// Where each task waits: in its queue, and for the next time that matters to it. Derived from the
// state, and rebuilt at each load.
#ifndef TENURE_BROKER_CORE_SCHEDULE_H_
#define TENURE_BROKER_CORE_SCHEDULE_H_

#include "broker/core/queue_table.h"
#include "broker/core/state.h"
#include "broker/core/timer_queue.h"

namespace tenure::broker {

// A task's place follows from its fields. So withdraw it before a record changes it, and place it
// again afterwards.
class Schedule {
 public:
  Schedule(State& state, QueueTable& queues) : state_(state), queues_(queues) {}

  // Makes a waiting task ready if its time has come.
  void Place(TaskRef task);
  void Withdraw(TaskRef task);

  // A task whose wait is over or whose time has run out. It stays placed.
  TaskRef PopDue();
  WallTime NextDue() const { return timers_.NextDue(); }

 private:
  ReadyQueue::Place QueuePlace(TaskRef task) const;

  State& state_;
  QueueTable& queues_;
  TimerQueue<WallTime, TaskNumber> timers_;
};

// When `start_within` fails the task: never, once it has been leased and may have started.
inline WallTime StartLimit(const Task& task) {
  return task.attempts == 0 && task.state != v1::TASK_STATE_RUNNING ? task.start_by : kNever;
}

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_SCHEDULE_H_
