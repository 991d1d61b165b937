#include "broker/core/schedule.h"

#include <algorithm>

#include "broker/core/retry_rules.h"

namespace tenure::broker {
namespace {

WallTime DueTime(const Task& task) {
  if (task.ended()) return kNever;
  const WallTime ready_at = task.state == v1::TASK_STATE_WAITING ? task.changes_at : kNever;
  return std::min({ready_at, task.deadline, StartLimit(task)});
}

}  // namespace

ReadyQueue::Place Schedule::QueuePlace(TaskRef task) const {
  Lane lane = IsSuspect(*task) ? Lane::kSuspect : Lane::kOrdinary;
  if (state_.tasks.PolicyOf(*task).at_most_once()) lane = Lane::kAtMostOnce;
  return {lane, task->priority, task.number};
}

void Schedule::Place(TaskRef task) {
  if (task->state == v1::TASK_STATE_WAITING && task->changes_at <= state_.now.wall) {
    task->state = v1::TASK_STATE_READY;
    task->changes_at = {};
  }
  if (task->state == v1::TASK_STATE_READY) {
    queues_.AddReady(state_.tasks.PolicyOf(*task).queue(), QueuePlace(task));
  }
  timers_.Add(DueTime(*task), task.number);
}

void Schedule::Withdraw(TaskRef task) {
  if (task->state == v1::TASK_STATE_READY) {
    queues_.RemoveReady(state_.tasks.PolicyOf(*task).queue(), QueuePlace(task));
  }
  timers_.Remove(DueTime(*task), task.number);
}

TaskRef Schedule::PopDue() {
  const std::optional<TaskNumber> number = timers_.PopDue(state_.now.wall);
  return number ? state_.tasks.Find(*number) : TaskRef{};
}

}  // namespace tenure::broker
