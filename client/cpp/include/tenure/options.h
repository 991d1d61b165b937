// What a caller can say about a task when it submits it.
#ifndef TENURE_OPTIONS_H_
#define TENURE_OPTIONS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tenure/connection.h"
#include "tenure/input.h"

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
  // Default exponential.
  std::optional<Backoff> backoff;
  // The wait after the first failure. Default 1 s. Every wait gains up to a fifth, at random.
  std::optional<Duration> initial_wait;
  // No wait grows past this. Default 1 hour.
  std::optional<Duration> max_wait;
};

// A task's claim on a limit, which it holds for as long as each lease lasts.
struct LimitUse {
  // A limit that exists.
  std::string name;
  // Each key has a limit of its own. At most 512 bytes of UTF-8.
  std::string key;
  // The units of concurrency, and the rate tokens, to take.
  uint32_t weight = 1;

  bool operator==(const LimitUse&) const = default;
};

// What is left unset comes from the queue's defaults, and failing that is as given here. No
// duration may be negative or over 100 years.
struct TaskOptions {
  // Within a queue, higher runs first. Default 0. A steady flow at a high priority starves the
  // lower ones.
  std::optional<int32_t> priority;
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
  // The name of an open group to join. Empty means the group that it is submitted through, if any.
  std::string group;
  // The task waits until these have ended, and its handler gets their outcomes in this order. If
  // one doesn't succeed, the task fails and names it. At most 10,000.
  std::vector<Input> after;
  // Run even if an input doesn't succeed.
  bool run_regardless = false;
  // Tasks of one mailbox, of whatever queues, run one at a time in submit order. One that waits for
  // a retry holds up the rest. At most 512 bytes of UTF-8; empty means none.
  std::string mailbox;
  // Within a queue and a priority, keys take turns. At most 512 bytes of UTF-8.
  std::string fairness_key;
  // At most 8. Semaphores are taken in order of name, and each is kept while the task waits for the
  // next, so give the narrowest the first name.
  std::vector<LimitUse> limits;
};

// A member of an atomic batch.
struct NewTask {
  std::string queue;
  std::string payload;
  TaskOptions options;
};

}  // namespace tenure

#endif  // TENURE_OPTIONS_H_
