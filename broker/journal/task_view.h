// Puts tasks together for callers, from snapshots of memory and from the store.
#ifndef TENURE_BROKER_JOURNAL_TASK_VIEW_H_
#define TENURE_BROKER_JOURNAL_TASK_VIEW_H_

#include <absl/status/statusor.h>

#include <optional>

#include "broker/core/task_snapshot.h"
#include "broker/journal/archive.h"
#include "proto/status_macros.h"
#include "tenure/v1/task.pb.h"

namespace tenure::broker {

// The large fields to fill in.
struct TaskParts {
  bool payload = false;
  bool result = true;
  // If not, only the last attempt, and no inputs or progress.
  bool details = true;
};

// Shows a task as it stood at a snapshot, whose commit must be durable. It blocks, and reads a page
// once for a run of its tasks. NOT_FOUND if the task never was or has been swept.
class TaskViewer {
 public:
  explicit TaskViewer(Archive& archive) : archive_(archive) {}

  absl::StatusOr<v1::Task> ReadTask(const TaskSnapshot& snapshot, TaskParts parts);
  // The same, for a page that has been read already.
  absl::StatusOr<v1::Task> ReadTask(const TaskSnapshot& snapshot, const PageHistory& history,
                                    TaskParts parts);
  // Fills in all but the ID. An unfinished task gives only its state, and a result or error over
  // `most_bytes` is marked as omitted.
  absl::Status ReadOutcome(const TaskSnapshot& snapshot, size_t most_bytes, v1::Outcome& outcome);

  int pages_read() const { return pages_read_; }

 private:
  absl::StatusOr<const PageHistory*> HistoryOf(const TaskSnapshot& snapshot);

  Archive& archive_;
  HistorySnapshot unsaved_;
  std::optional<PageHistory> history_;
  int pages_read_ = 0;
};

// Fills in the state, reason, result and error of a v1::Task or v1::Outcome, from the stored::Step
// or stored::HistoryEntry that ended the task. Blocks unless the output lies inline.
template <typename End, typename Shown>
absl::Status ReadEnd(const Archive& archive, TaskNumber task, const End& end, bool with_result,
                     Shown& shown) {
  shown.set_state(end.state());
  shown.set_reason(end.reason());
  if (end.state() == v1::TASK_STATE_SUCCEEDED) {
    if (!with_result) return absl::OkStatus();
    TENURE_ASSIGN_OR_RETURN(*shown.mutable_result(), archive.ReadOutput(task, end));
  } else if (end.reason() <= v1::END_REASON_INTERRUPTED ||
             end.reason() == v1::END_REASON_DEPENDENCY_FAILED) {
    TENURE_ASSIGN_OR_RETURN(*shown.mutable_error(), archive.ReadOutput(task, end));
  }
  return absl::OkStatus();
}

}  // namespace tenure::broker

#endif  // TENURE_BROKER_JOURNAL_TASK_VIEW_H_
