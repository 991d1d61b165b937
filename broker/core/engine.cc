#include "broker/core/engine.h"

namespace tenure::broker {
namespace {

// So that a million tasks falling due at once hold up nothing else.
constexpr int kMaxTimersPerTurn = 4096;

// Random, with room to count up for ever without passing through 0.
LeaseToken FirstToken(Random& random) { return LeaseToken{(random() >> 1) + 1}; }

}  // namespace

Engine::Engine(State& state, uint64_t seed)
    : state_(state),
      random_(seed),
      schedule_(state, queues_),
      sessions_(state, queues_),
      lifecycle_(state, schedule_, sessions_, random_),
      intake_(state, schedule_, Incarnation{random_() >> (64 - kIncarnationBits)}),
      dispatcher_(state, schedule_, sessions_, lifecycle_, FirstToken(random_)),
      workers_(state, sessions_, lifecycle_),
      tethers_(state, lifecycle_) {
  for (const auto& [id, worker] : state_.leases.workers()) worker->heard_at = state_.now.up;
  state_.tasks.ForEach([this](TaskRef task) {
    schedule_.Place(task);
    if (task->tethered) tethers_.Watch(task.number);
    if (Lease* lease = state_.leases.Find(task.number)) lifecycle_.WatchTimeout(task, *lease);
  });
}

absl::StatusOr<stored::Receipt> Engine::Submit(const Submission& submission) {
  TaskNumber task = state_.next_task;
  absl::StatusOr<stored::Receipt> receipt = intake_.Submit(submission);
  for (; submission.tethered && task < state_.next_task; task = Next(task)) tethers_.Watch(task);
  return receipt;
}

void Engine::Cancel(TaskId id) {
  const TaskRef task = state_.tasks.Find(id);
  if (!task || lifecycle_.EndIfOverdue(task)) return;
  lifecycle_.End(task, v1::TASK_STATE_CANCELLED, v1::END_REASON_CANCEL_REQUESTED);
}

bool Engine::IsUnfinished(TaskId id) const {
  const TaskRef task = state_.tasks.Find(id);
  return task && !task->ended();
}

TaskSnapshot Engine::Snapshot(TaskId id) const {
  TaskSnapshot snapshot{.id = id};
  snapshot.unsaved_history = state_.tasks.UnsavedHistoryOf(PageOf(id.number));
  if (const TaskRef task = state_.tasks.Find(id)) {
    snapshot.task = *task;
    if (const Lease* lease = state_.leases.Find(id.number)) {
      snapshot.attempt = {lease->worker->id, lease->granted_at};
    }
  }
  return snapshot;
}

void Engine::FireTimers() {
  workers_.ExpireSilentWorkers();
  for (int fired = 0; fired < kMaxTimersPerTurn; ++fired) {
    if (!tethers_.FireTimer() && !intake_.ExpireProducer() && !lifecycle_.FireTimer()) break;
  }
}

bool Engine::NeedsTicks() const {
  return !state_.leases.workers().empty() || tethers_.counting_down();
}

}  // namespace tenure::broker
