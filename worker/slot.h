// One slot's current attempt: what its handler sees, and what is reported of it.
#ifndef TENURE_WORKER_SLOT_H_
#define TENURE_WORKER_SLOT_H_

#include <absl/status/statusor.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "client/cpp/clock.h"
#include "tenure/context.h"
#include "tenure/v1/work.pb.h"

namespace tenure::sdk {

// A lease that the worker has received.
struct HeldLease {
  // Shares the response that it came in.
  std::shared_ptr<const v1::Lease> lease;
  Instant received;

  Instant task_deadline() const;
};

// Begin and Signal must not run at once. Run and Conclude are for the slot's own thread, and the
// accessors for any while the attempt lasts.
class Slot {
 public:
  void Begin(HeldLease held, Instant now);

  // Calls the handler, and turns an exception into an error.
  absl::StatusOr<std::string> Run(const Handler& handler) const;

  // Judges the attempt, and lets go of the lease's message. `report` must be clear.
  void Conclude(absl::StatusOr<std::string> returned, Instant now, v1::Report* report);

  // Records why the handler should stop. If this is the first reason, returns the source to
  // trigger, which the caller does with no lock held, as it runs the handler's callbacks.
  std::optional<std::stop_source> Signal(StopReason reason);

  const v1::Lease& lease() const { return *lease_; }
  uint64_t token() const { return token_; }
  Instant start() const { return start_; }
  // The task's deadline passed while the lease waited.
  bool too_late() const { return deadline_ <= start_; }
  // When the timeout or the task's deadline passes, and which of them that is.
  Instant expiry() const { return std::min(timeout_at_, deadline_); }
  StopReason expiry_reason() const {
    return timeout_at_ < deadline_ ? StopReason::kTimeout : StopReason::kDeadline;
  }
  StopReason stop_reason() const { return stop_reason_.load(std::memory_order_acquire); }
  std::stop_token stop_token() const { return stop_source_.get_token(); }

 private:
  std::shared_ptr<const v1::Lease> lease_;
  uint64_t token_ = 0;
  Instant start_;
  Instant timeout_at_;
  Instant deadline_;
  std::atomic<StopReason> stop_reason_ = StopReason::kNone;
  // Serves one attempt after another until it is triggered, which spares an allocation each.
  std::stop_source stop_source_;
};

}  // namespace tenure::sdk

#endif  // TENURE_WORKER_SLOT_H_
