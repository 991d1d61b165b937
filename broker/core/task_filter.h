// Which tasks an operator means, and the search for them in memory. journal/task_search.h searches
// the store.
#ifndef TENURE_BROKER_CORE_TASK_FILTER_H_
#define TENURE_BROKER_CORE_TASK_FILTER_H_

#include <absl/status/statusor.h>

#include <bitset>
#include <optional>
#include <string>
#include <vector>

#include "broker/core/group_tree.h"
#include "broker/core/state.h"
#include "tenure/v1/admin.pb.h"

namespace tenure::broker {

struct TaskFilter {
  // What a task is matched on.
  struct Facts {
    TaskId id;
    std::string_view queue;
    v1::TaskState state;
    v1::EndReason reason;
    GroupNumber group;
  };

  // Covers the tasks that exist now. NOT_FOUND if its group doesn't.
  static absl::StatusOr<TaskFilter> From(const v1::TaskFilter& filter, const State& state,
                                         GroupTree& groups);

  bool Matches(const Facts& facts) const { return MatchesButQueue(facts) && HasQueue(facts.queue); }
  bool MatchesButQueue(const Facts& facts) const;
  bool HasQueue(std::string_view name) const { return queue.empty() || queue == name; }
  // The first of `ids` on that page or a later one.
  std::vector<TaskId>::const_iterator FirstIdFrom(PageNumber page) const;

  // No task outside this range matches.
  TaskNumber begin{};
  TaskNumber end{};
  std::string queue;
  std::bitset<v1::TaskState_ARRAYSIZE> states;
  v1::EndReason reason{};
  std::optional<GroupSet> groups;
  std::optional<std::vector<TaskId>> ids;  // By number.
};

// One slice of a search, which covers the tasks from where it began up to `end`.
struct MemoryMatches {
  TaskNumber end;
  // The matching tasks that haven't retired, and the pages that have unsaved history. Both rise.
  std::vector<TaskNumber> tasks;
  std::vector<PageNumber> unsaved_pages;
};

bool MatchesInMemory(const State& state, const TaskFilter& filter, TaskRef task);

// Does a bounded amount of work, and stops at `most` tasks.
MemoryMatches SearchMemory(State& state, const TaskFilter& filter, TaskNumber begin, size_t most);

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_TASK_FILTER_H_
