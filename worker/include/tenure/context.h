// What a handler is given, and what it can answer.
#ifndef TENURE_CONTEXT_H_
#define TENURE_CONTEXT_H_

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "tenure/connection.h"
#include "tenure/group.h"
#include "tenure/options.h"
#include "tenure/scope.h"

namespace tenure {
namespace sdk {
class Slot;
}  // namespace sdk

// Why a handler should stop, and what then becomes of what it returns.
enum class StopReason {
  kNone,
  // The task was cancelled. The return value is dropped.
  kCancelled,
  // The attempt passed its timeout, and counts as a failure whatever the handler returns.
  kTimeout,
  // The task passed its deadline. The return value is dropped.
  kDeadline,
  // The task may be running elsewhere. The return value is dropped.
  kLeaseLost,
  // The drain time is over. A result still counts; an error hands the task back at no charge.
  kShutdown,
  // The task holds a semaphore or a mailbox, and no broker is in reach. In a quarter of the lease
  // period these may pass to another task. The return value is treated as for kShutdown.
  kDisconnected,
};

// "", "cancelled", "timeout", "deadline", "lease_lost", "shutdown" or "disconnected".
std::string Name(StopReason reason);

// One attempt at one task. It, and what it returns by reference, may be used on any thread until
// the handler returns.
//
// What is submitted through it is a child of the attempt: cancelled if the attempt doesn't succeed,
// and refused once the lease is gone. Success is reported only once the children are durable, and a
// failed submit that the handler hasn't seen fails the attempt.
//
// A wait for a child, or for a group made here, frees the slot for another task, and returns when a
// slot is free again. It fails with:
//   CANCELLED            The handler has been asked to stop.
//   FAILED_PRECONDITION  The child needs a semaphore or mailbox that a running ancestor holds.
//   RESOURCE_EXHAUSTED   The worker's slots and waiting handlers have reached 10,000.
class Context final : public Scope {
 public:
  // For the library's own use: a context comes from a Worker.
  explicit Context(sdk::Slot& slot) : slot_(slot) {}
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  const std::string& payload() const;
  const std::string& task_id() const;
  const std::string& queue() const;
  // Counts from 1.
  uint32_t attempt() const;
  // Opaque, and different for every lease. For fencing the handler's own writes.
  uint64_t lease_token() const;
  Headers headers() const;
  std::optional<std::string_view> header(std::string_view name) const;
  // The name of the task's group, or empty.
  const std::string& group() const;

  // How many tasks this one ran after.
  size_t input_count() const;
  // The outcome of one of them, in the order of TaskOptions::after. A large one may be fetched from
  // the broker. NOT_FOUND if it has been purged, and OUT_OF_RANGE if there is no such input.
  absl::StatusOr<Outcome> InputOutcome(size_t place) const;
  // The same, in the manner of Task::Result.
  absl::StatusOr<std::string> InputResult(size_t place) const;

  // The key of the task's mailbox, or empty.
  const std::string& mailbox() const;
  // What the mailbox's earlier tasks left. Empty at first, and not changed by set_state.
  const std::string& state() const;

  // These two take effect in the same commit as the attempt's success, or not at all. If they break
  // a rule, the task fails for good with the cause.
  //
  // At most 1 MiB, and only for a task with a mailbox. Empty deletes the state.
  void set_state(std::string state);
  // The task joins this one's group, and is not its child. At most 16 MiB in all. Returns a name
  // for it, for use in the `after` of later follow-ups.
  Input FollowUp(std::string_view queue, std::string_view payload, const TaskOptions& options = {});

  // These two are cheap, and never wait for the broker. It hears the latest values, at most ten
  // times a second, and forgets them when the attempt ends.
  //
  // A `total` of 0 means unknown. The message is cut to 1 KiB.
  void Progress(uint64_t done, uint64_t total, std::string_view message = {});
  // Appends any bytes to the attempt's log, of which the last 16 KiB can be read.
  void Log(std::string_view bytes);

  // A std::stop_callback on it may run on the thread that sends heartbeats, so it must be quick.
  std::stop_token stop_token() const;
  // For a task under a semaphore or mailbox: triggered, after the stop token, when those have
  // passed on or may do so in an eighth of the lease period. Kill whatever is still running for the
  // task.
  std::stop_token kill_token() const;
  // The first reason given. It is set before the tokens are.
  StopReason stop_reason() const;
  bool stop_requested() const { return stop_reason() != StopReason::kNone; }
  // The earlier of the attempt's timeout and the task's deadline, if it has either.
  std::optional<std::chrono::steady_clock::time_point> deadline() const;

  // Sleeps, and returns true, unless the handler is asked to stop first. Takes kForever.
  bool SleepFor(Duration duration) const;

  const std::shared_ptr<sdk::Origin>& origin() const override;

 private:
  sdk::Slot& slot_;
};

// Returns the task's result, of at most 16 MiB, or an error. An error or an exception fails the
// attempt, and its message is the attempt's error text. Runs on several threads at once.
using Handler = std::function<absl::StatusOr<std::string>(Context&)>;

// Marks a handler's error so that the task fails for good.
absl::Status NeverRetry(absl::Status error);

// Marks a handler's error so that the next attempt, if one is left, waits `wait` in place of the
// backoff.
absl::Status RetryAfter(Duration wait, absl::Status error);

}  // namespace tenure

#endif  // TENURE_CONTEXT_H_
