// What a caller can say about a task when it submits it.
#ifndef TENURE_OPTIONS_H_
#define TENURE_OPTIONS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tenure/connection.h"

namespace tenure {

// Names and values, in UTF-8. At most 64, with distinct names, and 16 KiB in all.
using Headers = std::vector<std::pair<std::string, std::string>>;

// How the wait grows from one failure to the next: threefold, by `initial_wait`, or not at all.
enum class Backoff { kExponential, kLinear, kFixed };

// Failures and lost leases are counted apart. A stopping worker's hand-back counts as neither.
struct RetryPolicy {
  // The task fails for good at this many handler errors and timeouts. At most 1,000; 0 means 5.
  uint32_t max_attempts = 0;
  // The task fails for good at this many lost leases. At most 100; 0 means 5. A task that crashes
  // its worker does so this many times.
  uint32_t max_lost_leases = 0;
  Backoff backoff = Backoff::kExponential;
  // The wait after the first failure. Default 1 s. Every wait gains up to a fifth, at random.
  std::optional<Duration> initial_wait;
  // No wait grows past this. Default 1 hour.
  std::optional<Duration> max_wait;
};

// No duration may be negative or over 100 years.
struct TaskOptions {
  // Within a queue, higher runs first. A steady flow at a high priority starves the lower ones.
  int32_t priority = 0;
  // How long after submission the task becomes ready.
  std::optional<Duration> delay;
  // Bounds one attempt, from the handler's start, and counts as a failure. With none, a handler
  // that hangs keeps its task for ever.
  std::optional<Duration> timeout;
  // Bounds the task's whole life, from submission. Passing it fails the task for good.
  std::optional<Duration> deadline;
  // Bounds the wait for the first attempt, from the end of `delay`. Passing it fails the task.
  std::optional<Duration> start_within;
  RetryPolicy retry;
  // A task that may have started never runs again, so a worker's crash fails it.
  bool at_most_once = false;
  // If a retained task of the queue has this key, that task is returned and nothing is created.
  // Resends are safe without one. At most 512 bytes of UTF-8; empty means none.
  std::string idempotency_key;
  // Given to the handler unchanged.
  Headers headers;
};

// A member of an atomic batch.
struct NewTask {
  std::string queue;
  std::string payload;
  TaskOptions options;
};

}  // namespace tenure

#endif  // TENURE_OPTIONS_H_
