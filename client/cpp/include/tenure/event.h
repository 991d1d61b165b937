// Changes of state. proto/tenure/v1/event.proto defines each value.
#ifndef TENURE_EVENT_H_
#define TENURE_EVENT_H_

#include <cstdint>
#include <optional>
#include <string>

#include "tenure/group_info.h"
#include "tenure/task_info.h"

namespace tenure {

// A task has entered `state`. `result` is set only on request, and `error` may be an attempt's.
struct TaskEvent : Outcome {
  std::string task_id;
  std::string queue;
  // The nearest named group around it, or empty.
  std::string group;
  // The number of the attempt that began or ended, or 0.
  uint32_t attempt = 0;
  // Set if a lease ended.
  std::optional<AttemptOutcome> attempt_outcome;
  // Set if a lease began.
  std::string worker;
};

// Has either `task` or `group`.
struct Event {
  // A watch with this cursor starts after this event.
  std::string cursor;
  Time time;
  std::optional<TaskEvent> task;
  // A group was created, sealed, cancelled or completed.
  std::optional<GroupInfo> group;
};

// Only the watch of one task gets the log.
struct TaskProgress : Progress {
  std::string task_id;
  uint32_t attempt = 0;
};

}  // namespace tenure

#endif  // TENURE_EVENT_H_
