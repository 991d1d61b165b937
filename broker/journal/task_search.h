// Finds the finished tasks that match a filter. The index names the pages that are worth reading,
// so the cost follows the tasks in the wanted states, and not all that are stored.
#ifndef TENURE_BROKER_JOURNAL_TASK_SEARCH_H_
#define TENURE_BROKER_JOURNAL_TASK_SEARCH_H_

#include <absl/container/btree_map.h>
#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "broker/core/task_filter.h"
#include "broker/core/task_snapshot.h"
#include "broker/journal/archive.h"

namespace tenure::broker {

struct StoreSearch {
  const TaskFilter& filter;
  TaskNumber begin;
  TaskNumber end;
  // Every page in the range that had unsaved history.
  const absl::btree_map<PageNumber, HistorySnapshot>& unsaved;
  size_t most;
};

// It points into what the search has read, and lasts for the call.
struct FinishedTask {
  TaskId id;
  const PageHistory& history;
  const stored::HistoryEntry& end;
  const v1::NewTask& form;
  uint32_t payload_bytes;
};

// Visits matches in rising order. Stops at the visitor's first error. Blocks for a bounded time,
// and returns the task to go on from.
absl::StatusOr<TaskNumber> SearchStore(Archive& archive, const StoreSearch& search,
                                       absl::FunctionRef<absl::Status(const FinishedTask&)> visit);

}  // namespace tenure::broker

#endif  // TENURE_BROKER_JOURNAL_TASK_SEARCH_H_
