// What a handler is given, and what it can answer.
#ifndef TENURE_CONTEXT_H_
#define TENURE_CONTEXT_H_

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "tenure/connection.h"
#include "tenure/options.h"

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
};

// "", "cancelled", "timeout", "deadline", "lease_lost" or "shutdown".
std::string Name(StopReason reason);

// One attempt at one task. It, and what it returns by reference, may be used on any thread until
// the handler returns.
class Context {
 public:
  // For the library's own use: a context comes from a Worker.
  explicit Context(const sdk::Slot& slot) : slot_(slot) {}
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

  // A std::stop_callback on it may run on the thread that sends heartbeats, so it must be quick.
  std::stop_token stop_token() const;
  // The first reason given. It is set before the token is.
  StopReason stop_reason() const;
  bool stop_requested() const { return stop_reason() != StopReason::kNone; }
  // The earlier of the attempt's timeout and the task's deadline, if it has either.
  std::optional<std::chrono::steady_clock::time_point> deadline() const;

  // Sleeps, and returns true, unless the handler is asked to stop first. Takes kForever.
  bool SleepFor(Duration duration) const;

 private:
  const sdk::Slot& slot_;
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
