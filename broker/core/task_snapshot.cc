#include "broker/core/task_snapshot.h"

namespace tenure::broker {

TaskSnapshot Camera::Take(TaskId id) {
  TaskSnapshot snapshot{.id = id, .unsaved_history = TakeHistory(PageOf(id.number))};
  if (const TaskRef task = state_.tasks.Find(id)) {
    snapshot.task = *task;
    if (const Lease* lease = state_.leases.Find(id.number)) {
      snapshot.attempt = std::make_shared<TaskSnapshot::Running>(
          TaskSnapshot::Running{lease->worker->id, lease->granted_at, lease->progress});
    }
  }
  return snapshot;
}

const HistorySnapshot& Camera::TakeHistory(PageNumber page) {
  HistorySnapshot& history = histories_[page];
  if (history == nullptr) {
    const UnsavedHistory* unsaved = state_.tasks.UnsavedHistoryOf(page);
    history = std::make_shared<std::string>(unsaved == nullptr ? "" : unsaved->bytes);
  }
  return history;
}

}  // namespace tenure::broker
