// The future of one task.
#ifndef TENURE_TASK_H_
#define TENURE_TASK_H_

#include <absl/status/statusor.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <utility>

#include "tenure/task_info.h"

namespace tenure {
namespace sdk {
class Parent;
class Receipt;
}  // namespace sdk

// Cheap to copy, and safe on any thread. Dropping it never affects the task. It may outlive its
// client, and then knows only what it had learned.
//
// An error from any method but Result is a failure of the call, never of the task's work:
//   INVALID_ARGUMENT     "refused: ...": the task breaks a rule, and was not created.
//   RESOURCE_EXHAUSTED   "refused: ...": the broker had no room, and the task was not created.
//   UNAVAILABLE          No broker is in reach. With "refused: ...", the task was not created.
//   UNKNOWN              "outcome unknown: ...": the submit was sent but never answered.
//   NOT_FOUND            The task never was, or is past retention.
//   FAILED_PRECONDITION  "refused: ...": a limit doesn't exist, or a group isn't open. Or the
//                        client has been destroyed, or see Context.
//   CANCELLED            The wait was stopped.
class Task {
 public:
  using DoneFunction = std::function<void(const absl::StatusOr<Outcome>&)>;

  // Waits until the task is durable.
  absl::StatusOr<std::string> Id() const;

  // Waits like Id. False if the idempotency key named an existing task, or this came from Attach.
  absl::StatusOr<bool> Created() const;

  // Waits for the task to end, through restarts of the broker. A task that didn't succeed gives
  // Outcome::ToStatus.
  absl::StatusOr<std::string> Result() const;

  // Waits for the task to end, for at most `limit`. If no end was heard of by then, the outcome's
  // `ended()` is false, and the task is unaffected. To ask without waiting, use Client::Lookup.
  absl::StatusOr<Outcome> Wait(Duration limit = kForever, const std::stop_token& stop = {}) const;

  // Starts to fetch the outcome, and returns at once. Call it on many tasks before waiting for the
  // first, and they share a few messages in place of a round trip each.
  void Watch() const;

  // Like Watch, and calls `done` exactly once, with a final outcome or an error. It runs on one of
  // the client's threads, or on this one if the answer is known. It may submit, but must not throw,
  // wait for a task, flush, or destroy the client.
  void OnDone(DoneFunction done) const;

  // Waits like Id, then does Client::Cancel.
  absl::StatusOr<TaskInfo> Cancel() const;

  // For the library's own use: tasks come from a Scope.
  Task(std::shared_ptr<sdk::Receipt> receipt, uint32_t index, std::shared_ptr<sdk::Parent> parent)
      : receipt_(std::move(receipt)), index_(index), parent_(std::move(parent)) {}

 private:
  friend class Input;

  std::shared_ptr<sdk::Receipt> receipt_;
  uint32_t index_;
  // Set if this is a child.
  std::shared_ptr<sdk::Parent> parent_;
};

}  // namespace tenure

#endif  // TENURE_TASK_H_
