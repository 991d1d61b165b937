// The tasks in memory, by page.
#ifndef TENURE_BROKER_CORE_TASK_TABLE_H_
#define TENURE_BROKER_CORE_TASK_TABLE_H_

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>
#include <absl/functional/function_ref.h>

#include <string>
#include <vector>

#include "broker/core/policy_table.h"
#include "broker/core/task.h"
#include "broker/core/task_id.h"
#include "broker/core/unsaved_history.h"
#include "tenure/stored/v1/records.pb.h"

namespace tenure::broker {

class TaskTable {
 public:
  // Null if the task isn't in memory.
  TaskRef Find(TaskNumber number);
  TaskRef Find(TaskId id);

  // These take a task that is in memory.
  TaskId IdOf(TaskNumber number) const;
  const stored::Policy& PolicyOf(const Task& task) const { return policies_[task.policy]; }
  const std::string& KeyOf(TaskRef task) const { return keys_.at(task.number); }

  // In rising order.
  void ForEach(absl::FunctionRef<void(TaskRef)> visit);

  // Adds those tasks of the set that `wanted` accepts. Each must come after the others of its page.
  void Add(const stored::TaskSet& set, absl::FunctionRef<bool(TaskNumber)> wanted);

  // Adds the one entry of `history` to the past of the task's page, with its slot filled in.
  void AppendHistory(TaskNumber number, std::string_view worker, stored::History& history);

  // Takes an ended task out of memory.
  void Retire(TaskRef task);

  // Serialized stored::History. Empty if there is none.
  std::string_view UnsavedHistoryOf(PageNumber page) const;

  // Takes the pages that have lost their last task since the previous call.
  std::vector<PageNumber> TakeEmptiedPages() { return std::exchange(emptied_, {}); }

  // Writes the page's tasks to `set`, hands over its history, and frees what is retired.
  UnsavedHistory Checkpoint(PageNumber number, stored::TaskSet& set);

  size_t size() const { return size_; }

  // An estimate, which includes each task's place in the schedule.
  size_t MemoryBytes() const;

 private:
  struct Page {
    Incarnation incarnation{};
    uint32_t live_tasks = 0;
    std::vector<Task> tasks;  // By slot.
    UnsavedHistory history;
  };

  const Page* FindPage(PageNumber number) const;
  Page* FindPage(PageNumber number) {
    return const_cast<Page*>(std::as_const(*this).FindPage(number));
  }
  void Describe(TaskRef task, stored::Entry& entry) const;

  absl::node_hash_map<PageNumber, Page> pages_;
  PolicyTable policies_;
  absl::flat_hash_map<TaskNumber, std::string> keys_;
  std::vector<PageNumber> emptied_;
  size_t size_ = 0;
  size_t key_bytes_ = 0;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_TASK_TABLE_H_
