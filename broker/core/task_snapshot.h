// What memory knows of a task at one moment. With what is on disk, it makes the whole picture.
#ifndef TENURE_BROKER_CORE_TASK_SNAPSHOT_H_
#define TENURE_BROKER_CORE_TASK_SNAPSHOT_H_

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <optional>
#include <string>

#include "broker/core/state.h"
#include "broker/core/task.h"
#include "broker/core/task_id.h"

namespace tenure::broker {

// The part of a page's history that may not be on disk yet, as a serialized stored::History.
using HistorySnapshot = std::shared_ptr<const std::string>;

struct TaskSnapshot {
  struct Running {
    std::string worker;
    WallTime since;
    std::shared_ptr<const v1::Progress> progress;
  };

  TaskId id;
  // Empty if the task has left memory, or never was.
  std::optional<Task> task;
  std::shared_ptr<const Running> attempt;
  HistorySnapshot unsaved_history;
};

// Takes snapshots while the state stands still. Those of one page share their history.
class Camera {
 public:
  explicit Camera(State& state) : state_(state) {}

  TaskSnapshot Take(TaskId id);
  // Never null.
  const HistorySnapshot& TakeHistory(PageNumber page);

 private:
  State& state_;
  absl::flat_hash_map<PageNumber, HistorySnapshot> histories_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_TASK_SNAPSHOT_H_
