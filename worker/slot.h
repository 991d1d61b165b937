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
#include "client/cpp/mutex.h"
#include "tenure/client.h"
#include "tenure/context.h"
#include "tenure/v1/work.pb.h"
#include "worker/offspring.h"

namespace tenure::sdk {

class ProgressBoard;
class SlotPool;

// What a worker's handlers share.
struct Facilities {
  Client& client;
  ProgressBoard& progress;
  SlotPool& pool;
};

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
  // `number` is its place in the pool.
  Slot(const Facilities& facilities, size_t number) : facilities_(facilities), number_(number) {}

  void Begin(HeldLease held, Instant now);

  // Calls the handler, and turns an exception into an error. After a result, waits until its
  // children are durable.
  absl::StatusOr<std::string> Run(const Handler& handler);

  // Judges the attempt, and lets go of the lease's message. `report` must be clear.
  void Conclude(absl::StatusOr<std::string> returned, Instant now, v1::Report* report);

  // Records why the handler should stop. If this is the first reason, returns the source to
  // trigger, which the caller does with no lock held, as it runs the handler's callbacks.
  std::optional<std::stop_source> Signal(StopReason reason);

  // For the handler.
  const v1::Lease& lease() const { return *lease_; }
  Offspring& offspring();
  ProgressBoard& progress();

  const Facilities& facilities() const { return facilities_; }
  size_t number() const { return number_; }
  // These last until the next Begin.
  const std::string& task_id() const { return task_id_; }
  bool exclusive() const { return exclusive_; }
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
  // When the first reason was given, if one has been.
  Instant signalled_at() const { return signalled_at_; }
  std::stop_token stop_token() const { return stop_source_.get_token(); }
  // To be triggered like the source from Signal, and only after a Signal.
  const std::stop_source& kill_source() const { return kill_source_; }

 private:
  absl::Status ReportSuccess(std::string result, v1::Report* report);

  const Facilities& facilities_;
  const size_t number_;
  std::shared_ptr<const v1::Lease> lease_;
  std::string task_id_;
  bool exclusive_ = false;
  uint64_t token_ = 0;
  Instant start_;
  Instant timeout_at_;
  Instant deadline_;
  Instant signalled_at_;
  std::atomic<StopReason> stop_reason_ = StopReason::kNone;
  // These serve one attempt after another until one is signalled, which spares allocations.
  std::stop_source stop_source_;
  std::stop_source kill_source_;
  std::atomic<bool> has_progress_ = false;
  // Needed only while the handler runs, as it may have threads of its own.
  Mutex offspring_mutex_;
  std::unique_ptr<Offspring> offspring_;
};

}  // namespace tenure::sdk

#endif  // TENURE_WORKER_SLOT_H_
