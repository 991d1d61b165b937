// The caps on a queue's unfinished tasks, and on each fairness key's.
#ifndef TENURE_BROKER_CORE_CAPS_H_
#define TENURE_BROKER_CORE_CAPS_H_

#include <absl/status/status.h>

#include <optional>
#include <string>
#include <vector>

#include "broker/core/queue_table.h"
#include "broker/core/task_maker.h"

namespace tenure::broker {

class Caps {
 public:
  // Room for some tasks in a queue, or with a key, in one of its fairness keys.
  struct Need {
    std::string queue;
    std::string key;
    uint64_t tasks;
  };

  Caps(const QueueTable& queues, const TaskMaker& maker) : queues_(queues), maker_(maker) {}

  // What the batch needs of the queues that have a cap.
  std::vector<Need> NeedsOf(const NewTasks& batch, const Prereads& prereads) const;

  bool Fits(const Need& need) const;
  // RESOURCE_EXHAUSTED if it may fit later, and INVALID_ARGUMENT if it is over the cap by itself.
  absl::Status WhyNot(const Need& need) const;

 private:
  // 0 if there is none.
  uint64_t CapOn(const Need& need) const;

  const QueueTable& queues_;
  const TaskMaker& maker_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_CAPS_H_
