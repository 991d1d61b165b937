// Which unfinished tasks need which others: to wait for, and then to have retained.
#ifndef TENURE_BROKER_CORE_DEPENDENCIES_H_
#define TENURE_BROKER_CORE_DEPENDENCIES_H_

#include <absl/container/btree_map.h>

#include <bitset>
#include <span>
#include <vector>

#include "broker/core/dense_map.h"
#include "broker/core/task_id.h"
#include "broker/core/task_table.h"

namespace tenure::broker {

class Dependencies {
 public:
  explicit Dependencies(TaskTable& tasks) : tasks_(tasks) {}

  // For an unfinished task. A waiting one waits for those of its inputs that are unfinished.
  void Add(TaskRef task);
  void Remove(TaskRef task);

  bool IsWaiting(TaskRef task) const {
    return task->has_inputs && waits_.Find(task.number) != nullptr;
  }

  // The input has ended. Returns the tasks that were waiting for it.
  std::vector<TaskNumber> InputEnded(TaskNumber input);
  std::vector<TaskNumber> DependentsOf(TaskNumber input) const;

  // Retains a task for one that isn't created yet. Each call needs a Release.
  void Retain(TaskNumber input) { ++edges_[{input, kNobody}]; }
  void Release(TaskNumber input);

  // A finished task is being purged or redriven. If it is retained that way, what was read of it is
  // no longer true, and stale_reads() rises.
  void NoteChange(TaskNumber input) { stale_reads_ += edges_.count({input, kNobody}); }
  uint64_t stale_reads() const { return stale_reads_; }

  // The tasks of a page that retention must leave.
  std::bitset<kTasksPerPage> RetainedIn(PageNumber page) const;

 private:
  static constexpr TaskNumber kNobody{~uint64_t{0}};

  TaskTable& tasks_;
  // From an input and its dependent, to 1 if that waits for it. With kNobody, to a count.
  absl::btree_map<std::pair<TaskNumber, TaskNumber>, uint32_t> edges_;
  // How many inputs each task still waits for, if any.
  DenseMap<TaskNumber, uint32_t> waits_;
  uint64_t stale_reads_ = 0;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_DEPENDENCIES_H_
