// The tasks in memory, by page.
#ifndef TENURE_BROKER_CORE_TASK_TABLE_H_
#define TENURE_BROKER_CORE_TASK_TABLE_H_

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <absl/container/node_hash_map.h>
#include <absl/functional/function_ref.h>

#include <span>
#include <string>
#include <vector>

#include "broker/core/dense_map.h"
#include "broker/core/policy_table.h"
#include "broker/core/task.h"
#include "broker/core/task_id.h"
#include "broker/core/unsaved_history.h"
#include "tenure/stored/v1/records.pb.h"

namespace tenure::broker {

class TaskTable {
 public:
  // Null if the task has retired, or isn't in memory.
  TaskRef Find(TaskNumber number);
  TaskRef Find(TaskId id);
  TaskRef FindEvenRetired(TaskId id);

  // These take a task that is in memory, retired or not.
  TaskId IdOf(TaskNumber number) const;
  const stored::Policy& PolicyOf(const Task& task) const { return policies_[task.policy]; }
  const std::string& KeyOf(TaskRef task) const { return *keys_.Find(task.number); }
  std::span<const TaskId> InputsOf(TaskRef task) const;

  const absl::btree_set<PageNumber>& pages() const { return page_numbers_; }
  // Visits those of one of the pages that haven't retired, in rising order.
  void ForEachIn(PageNumber page, absl::FunctionRef<void(TaskRef)> visit);

  // Adds those tasks of the set that `wanted` accepts. False if the set is damaged.
  [[nodiscard]] bool Add(const stored::TaskSet& set, absl::FunctionRef<bool(TaskNumber)> wanted);

  // Adds the one entry of `history` to the past of the task's page, with its place filled in.
  void AppendHistory(TaskRef task, std::string_view worker, stored::History& history);

  // Marks an ended task to leave memory at its page's next checkpoint.
  void Retire(TaskRef task);

  // Null if there is none.
  const UnsavedHistory* UnsavedHistoryOf(PageNumber page) const;

  // Takes the pages that have lost their last task since the previous call.
  std::vector<PageNumber> TakeEmptiedPages() { return std::exchange(emptied_, {}); }

  // Writes the page's tasks to `set`, hands over its history, and frees what is retired.
  UnsavedHistory Checkpoint(PageNumber number, stored::TaskSet& set);

  // An estimate, which includes each task's place in the agenda.
  size_t MemoryBytes() const;

 private:
  struct Page {
    Incarnation incarnation{};
    uint32_t live_tasks = 0;
    std::vector<Task> tasks;  // By slot.
    std::unique_ptr<UnsavedHistory> history;
  };

  const Page* FindPage(PageNumber number) const;
  Page* FindPage(PageNumber number) {
    return const_cast<Page*>(std::as_const(*this).FindPage(number));
  }
  TaskRef Locate(TaskNumber number);
  TaskRef Insert(Page& page, TaskNumber number, const Task& task);
  void KeepExtras(TaskRef task, const stored::Entry& entry);
  void Free(TaskRef task);
  void Describe(TaskRef task, stored::Entry& entry) const;

  absl::node_hash_map<PageNumber, Page> pages_;
  absl::btree_set<PageNumber> page_numbers_;
  // Neighbours are mostly handled together.
  mutable std::pair<PageNumber, const Page*> last_found_{};
  PolicyTable policies_;
  DenseMap<TaskNumber, std::string> keys_;
  DenseMap<TaskNumber, absl::InlinedVector<TaskId, 1>> inputs_;
  std::vector<PageNumber> emptied_;
  size_t size_ = 0;
  size_t extra_bytes_ = 0;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_TASK_TABLE_H_
