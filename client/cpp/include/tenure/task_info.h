// What the broker says about a task. proto/tenure/v1/task.proto defines each value.
#ifndef TENURE_TASK_INFO_H_
#define TENURE_TASK_INFO_H_

#include <absl/status/statusor.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tenure/options.h"

namespace tenure {

using Time = std::chrono::system_clock::time_point;

// The last three are final.
enum class TaskState { kWaiting = 1, kReady, kRunning, kSucceeded, kFailed, kCancelled };

// Why a task failed or was cancelled.
enum class EndReason {
  kNone,
  kError,
  kPermanentError,
  kTimeout,
  kLeaseLost,
  kInterrupted,
  kDeadlineExceeded,
  kNotStartedInTime,
  kCancelRequested,
  kCallerGone,
  kDependencyFailed,
  kGroupCancelled,
  kParentEnded,
};

enum class AttemptOutcome {
  kRunning,
  kSucceeded,
  kFailed,
  kTimedOut,
  kLost,
  kInterrupted,
  kStopped,
};

// Lower-case names, such as "succeeded", "deadline_exceeded" and "timed_out". EndReason::kNone
// gives "", and a value from a newer broker "unknown".
std::string Name(TaskState state);
std::string Name(EndReason reason);
std::string Name(AttemptOutcome outcome);
std::string Name(Backoff backoff);

// Where a task stands, and once it has ended, how.
struct Outcome {
  TaskState state = TaskState::kWaiting;
  EndReason reason = EndReason::kNone;
  // Set when succeeded.
  std::string result;
  // When the task failed through its last attempt, that attempt's error. When it failed through an
  // input, which one and how.
  std::string error;

  bool ended() const { return state >= TaskState::kSucceeded; }
  bool succeeded() const { return state == TaskState::kSucceeded; }

  // OK if the task succeeded. Otherwise ABORTED if it failed, CANCELLED if it was cancelled, and
  // DEADLINE_EXCEEDED if it is not finished yet; the message has the reason and the error.
  absl::Status ToStatus() const;
};

// One run of a task's handler.
struct Attempt {
  uint32_t number = 0;
  std::string worker;
  Time start_time;
  std::optional<Time> end_time;
  AttemptOutcome outcome = AttemptOutcome::kRunning;
  std::string error;
};

// The latest word from a running attempt.
struct Progress {
  uint64_t done = 0;
  // 0 if unknown.
  uint64_t total = 0;
  std::string message;
  // The last 16 KiB of the attempt's log.
  std::string log_tail;
  // The size of the whole log, so that a reader can tell what is new.
  uint64_t log_bytes = 0;
};

// All that the broker knows of a task.
struct TaskInfo : Outcome {
  std::string id;
  std::string queue;
  // The latest 100, oldest first.
  std::vector<Attempt> attempts;
  Time submit_time;
  // Set while waiting: when the task becomes ready.
  std::optional<Time> ready_time;
  std::optional<Time> end_time;
  // As submitted, with the queue's defaults. Each of `after` is an ID.
  TaskOptions options;
  // Only on request.
  std::string payload;
  // What the running attempt last said, if anything.
  std::optional<Progress> progress;
};

}  // namespace tenure

#endif  // TENURE_TASK_INFO_H_
