#include "broker/core/engine.h"

#include <algorithm>

namespace tenure::broker {
namespace {

// So that a million tasks falling due at once hold up nothing else.
constexpr int kMaxTimersPerTurn = 4096;

// Random, with room to count up for ever without passing through 0.
LeaseToken FirstToken(Random& random) { return LeaseToken{(random() >> 1) + 1}; }

}  // namespace

Engine::Engine(State& state, uint64_t seed, Duration retention)
    : state_(state),
      random_(seed),
      groups_(state, labels_, retention),
      dispatcher_(parts(), queues_, lifecycle_, FirstToken(random_)) {
  state_.incarnation = Incarnation{random_() >> (64 - kIncarnationBits)};
  state_.loaded_settings.clear();
  for (const auto& [id, worker] : state_.leases.workers()) worker->heard_at = state_.now.up;
  std::vector<TaskRef> waiting_for_others;
  for (const PageNumber page : state_.tasks.pages()) {
    state_.tasks.ForEachIn(page, [&](TaskRef task) {
      lifecycle_.Enter(task);
      if (task->tethered) tethers_.Watch(task.number);
      if (task->state == v1::TASK_STATE_WAITING && task->changes_at == WallTime()) {
        waiting_for_others.push_back(task);
      }
    });
  }
  // After a redrive, a mailbox's turn may fall to another task than before the load.
  for (const TaskRef task : waiting_for_others) lifecycle_.Promote(task);
}

Intake::Progress Engine::Submit(Submission& submission, const Prereads& prereads,
                                const Intake::Room& room) {
  TaskNumber task = state_.next_task;
  Intake::Progress progress = intake_.Submit(submission, prereads, room);
  for (; submission.tethered && task < state_.next_task; task = Next(task)) tethers_.Watch(task);
  return progress;
}

bool Engine::Cancel(TaskId id) {
  if (!IsUnfinished(id)) return false;
  lifecycle_.End(state_.tasks.Find(id), v1::END_REASON_CANCEL_REQUESTED);
  return true;
}

void Engine::Redrive(const std::vector<TaskMaker::DeadLetter>& letters, const Prereads& prereads) {
  maker_.Redrive(letters, prereads);
  for (const TaskMaker::DeadLetter& letter : letters) dependencies_.NoteChange(letter.id.number);
}

void Engine::Purged(TaskId id) {
  dependencies_.NoteChange(id.number);
  for (const TaskNumber number : dependencies_.DependentsOf(id.number)) {
    if (const TaskRef task = state_.tasks.Find(number))
      lifecycle_.FailForInput(task, id, "was purged");
  }
}

bool Engine::IsUnfinished(TaskId id) {
  const TaskRef task = state_.tasks.Find(id);
  return task && !task->ended() && !lifecycle_.EndIfDoomed(task);
}

void Engine::FireTimers(bool has_room) {
  workers_.ExpireSilentWorkers();
  for (int fired = 0; fired < kMaxTimersPerTurn; ++fired) {
    if (!tethers_.FireTimer() && !intake_.ExpireProducer() && !queues_.FireTimer() &&
        !limits_.FireTimer() && !groups_.FireTimer() && !(has_room && timetable_.FireTimer()) &&
        !lifecycle_.FireTimer()) {
      break;
    }
  }
}

Duration Engine::TimeToNextWork(bool has_room) const {
  if (reaper_.has_work() || (leasing_ && dispatcher_.has_work())) return {};
  const WallTime wall =
      std::min({agenda_.NextDue(), groups_.NextDue(), has_room ? timetable_.NextDue() : kNever});
  const Uptime up = std::min(queues_.NextDue(), limits_.NextDue());
  return std::min(wall - state_.now.wall, up - state_.now.up);
}

bool Engine::NeedsTicks() const {
  return !state_.leases.workers().empty() || tethers_.counting_down();
}

Engine::News Engine::CloseCommit(bool may_lease) {
  reaper_.Advance();
  leasing_ = may_lease;
  if (may_lease) dispatcher_.Dispatch();
  return {sessions_.TakeNotices(), completion_.TakeProgress(), groups_.Save()};
}

size_t Engine::MemoryBytes() const {
  return state_.MemoryBytes() + groups_.MemoryBytes() + limits_.MemoryBytes() +
         timetable_.MemoryBytes();
}

}  // namespace tenure::broker
