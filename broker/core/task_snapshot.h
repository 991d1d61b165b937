// What memory knows of a task at one moment. With what is on disk, it makes the whole picture.
#ifndef TENURE_BROKER_CORE_TASK_SNAPSHOT_H_
#define TENURE_BROKER_CORE_TASK_SNAPSHOT_H_

#include <optional>
#include <string>

#include "broker/core/task.h"
#include "broker/core/task_id.h"

namespace tenure::broker {

struct TaskSnapshot {
  struct Running {
    std::string worker;
    WallTime since;
  };

  TaskId id;
  // Empty if the task has left memory, or never was.
  std::optional<Task> task;
  std::optional<Running> attempt;
  // The part of its page's history that may not be on disk yet, as a serialized stored::History.
  std::string unsaved_history;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_TASK_SNAPSHOT_H_
