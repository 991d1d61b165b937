// Puts a task together for a caller, from a snapshot of memory and from the store.
#ifndef TENURE_BROKER_JOURNAL_TASK_VIEW_H_
#define TENURE_BROKER_JOURNAL_TASK_VIEW_H_

#include <absl/status/statusor.h>

#include "broker/core/task_snapshot.h"
#include "broker/journal/archive.h"
#include "proto/status_macros.h"
#include "tenure/v1/task.pb.h"

namespace tenure::broker {

// The large fields to fill in.
struct TaskParts {
  bool payload = false;
  bool result = true;
};

// The task as it stood at the snapshot, whose commit must be durable. Blocks. NOT_FOUND if the task
// never was or has been swept.
absl::StatusOr<v1::Task> ReadTask(Archive& archive, const TaskSnapshot& snapshot, TaskParts parts);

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
  } else if (end.attempt() != 0 && end.reason() <= v1::END_REASON_INTERRUPTED) {
    TENURE_ASSIGN_OR_RETURN(*shown.mutable_error(), archive.ReadOutput(task, end));
  }
  return absl::OkStatus();
}

}  // namespace tenure::broker

#endif  // TENURE_BROKER_JOURNAL_TASK_VIEW_H_
