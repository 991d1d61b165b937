#include "broker/core/agenda.h"

#include <algorithm>

#include "broker/core/retry_rules.h"

namespace tenure::broker {
namespace {

WallTime DueTime(const Task& task) {
  const bool waits_for_time = task.state == v1::TASK_STATE_WAITING && task.changes_at != WallTime();
  return std::min({waits_for_time ? task.changes_at : kNever, task.deadline, StartLimit(task)});
}

}  // namespace

void Agenda::Place(TaskRef task) {
  if (task->ended()) return;
  const Binding& binding = bindings_.Of(*task);
  Queue& queue = *binding.queue;
  ++queue.CountIn(task->state);
  timers_.Add(DueTime(*task), task.number);
  if (task->state != v1::TASK_STATE_READY) return;

  const ReadyQueue::Place place{task->priority, binding.flow, task.number};
  if (task->gate != 0) {
    Gate& gate = binding.GateAt(task->gate - 1);
    Gate::Line& line = gate.lines[queue.serial];
    line.queue = &queue;
    line.tasks.Add(place);
    limits_.Stir(gate);
    return;
  }
  (IsSuspect(*task) ? queue.suspects : queue.ready).Add(place);
  if (task->has_reservation) ++queue.cleared;
  queues_.Stir(queue);
}

void Agenda::Withdraw(TaskRef task) {
  if (task->ended()) return;
  const Binding& binding = bindings_.Of(*task);
  Queue& queue = *binding.queue;
  --queue.CountIn(task->state);
  timers_.Remove(DueTime(*task), task.number);
  if (task->state != v1::TASK_STATE_READY) return;

  const ReadyQueue::Place place{task->priority, binding.flow, task.number};
  if (task->gate != 0) {
    LeaveGate(binding.GateAt(task->gate - 1), queue, place);
    return;
  }
  (IsSuspect(*task) ? queue.suspects : queue.ready).Remove(place);
  if (task->has_reservation) {
    --queue.cleared;
    queues_.Stir(queue);
  }
}

void Agenda::LeaveGate(Gate& gate, Queue& queue, const ReadyQueue::Place& place) {
  const auto line = gate.lines.find(queue.serial);
  line->second.tasks.Remove(place);
  if (line->second.tasks.empty()) {
    queue.deferred_gates.erase(line->second.deferral);
    gate.lines.erase(line);
  }
  limits_.Stir(gate);
}

TaskRef Agenda::FirstDue() const {
  return NextDue() <= state_.now.wall ? state_.tasks.Find(timers_.FirstKey()) : TaskRef{};
}

}  // namespace tenure::broker
