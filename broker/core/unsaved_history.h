// What has happened to one page's tasks since its last checkpoint, which moves it to disk.
#ifndef TENURE_BROKER_CORE_UNSAVED_HISTORY_H_
#define TENURE_BROKER_CORE_UNSAVED_HISTORY_H_

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <array>
#include <string>

#include "broker/core/types.h"
#include "tenure/v1/task.pb.h"

namespace tenure::broker {

inline constexpr std::array kFinalStates = {v1::TASK_STATE_SUCCEEDED, v1::TASK_STATE_FAILED,
                                            v1::TASK_STATE_CANCELLED};

// Something for each final state.
template <typename Value>
class ByFinalState {
 public:
  Value& operator[](v1::TaskState state) { return values_[state - kFinalStates.front()]; }
  const Value& operator[](v1::TaskState state) const {
    return values_[state - kFinalStates.front()];
  }

 private:
  std::array<Value, kFinalStates.size()> values_{};
};

// Finished tasks, or a change in them, by queue.
using Tallies = absl::btree_map<std::string, ByFinalState<int64_t>>;

inline void AddTallies(const Tallies& more, Tallies& sum) {
  for (const auto& [queue, counts] : more) {
    ByFinalState<int64_t>& total = sum[queue];
    for (const v1::TaskState state : kFinalStates) total[state] += counts[state];
  }
}

struct UnsavedHistory {
  // A serialized stored::History, which takes a third of the memory of a parsed one.
  std::string bytes;
  // The worker that an entry means when it names none.
  std::string last_worker;
  // Of the tasks here that retention will remove: their size, and when the last of them ended.
  uint64_t retained_bytes = 0;
  WallTime last_end;
  // The tasks that have ended, the failed ones that have been redriven (negative), and the groups
  // of the first.
  Tallies ended;
  Tallies redriven;
  absl::btree_set<uint64_t> groups;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_UNSAVED_HISTORY_H_
