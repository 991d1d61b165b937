// A queue's settings and figures. proto/tenure/v1/admin.proto defines each value.
#ifndef TENURE_QUEUE_H_
#define TENURE_QUEUE_H_

#include <cstdint>
#include <optional>
#include <string>

#include "tenure/limit.h"
#include "tenure/options.h"

namespace tenure {

// In an update, what is unset stays as it was. For each number, 0 means no bound.
struct QueueSettings {
  // No task is leased. Submits and running tasks go on.
  std::optional<bool> paused;
  // Leases at once, over all workers.
  std::optional<uint32_t> concurrency;
  std::optional<Rate> rate;
  // Submits wait while the queue has this many unfinished tasks.
  std::optional<uint64_t> cap;
  // The same for each fairness key, other than the empty one.
  std::optional<uint64_t> cap_per_key;
  // For what a task leaves unset, of its priority, times, retries and limits; any other option is
  // refused here. An update replaces them whole.
  std::optional<TaskOptions> defaults;
};

struct QueueInfo {
  std::string name;
  QueueSettings settings;
  // Retained tasks in each state.
  uint64_t waiting = 0;
  uint64_t ready = 0;
  uint64_t running = 0;
  uint64_t succeeded = 0;
  uint64_t failed = 0;
  uint64_t cancelled = 0;
  // Connected workers that have a handler for it.
  uint32_t workers = 0;
};

}  // namespace tenure

#endif  // TENURE_QUEUE_H_
