// What one worker's stream has yet to send. It joins leases with their payloads as they go out.
#ifndef TENURE_BROKER_RUNTIME_WORKER_LINK_H_
#define TENURE_BROKER_RUNTIME_WORKER_LINK_H_

#include <absl/synchronization/mutex.h>

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "broker/core/worker_notice.h"
#include "broker/runtime/loop_context.h"
#include "broker/runtime/outgoing.h"
#include "broker/runtime/parcel.h"

namespace tenure::broker {

// Thread-safe. Leases that are still here when the link closes go back to the core.
class WorkerLink : public std::enable_shared_from_this<WorkerLink> {
 public:
  WorkerLink(const LoopContext& context, Wake wake) : context_(context), wake_(std::move(wake)) {}

  // The notice's commit must be durable.
  void Deliver(WorkerNotice notice);
  void EchoHeartbeat(uint64_t heartbeat);

  Outgoing Pull();
  // The stream ends at its next pull.
  void Close(absl::Status status);

 private:
  void CloseLocked(absl::Status status) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void PackLeases(v1::WorkResponse& response) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void PackStops(v1::WorkResponse& response) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void StartReading() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Read(std::vector<Parcel> parcels);

  const LoopContext& context_;
  const Wake wake_;

  absl::Mutex mutex_;
  std::deque<Parcel> parcels_ ABSL_GUARDED_BY(mutex_);
  // The first parcels are being read, and stay where they are until then.
  bool reading_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<StopOrder> stops_ ABSL_GUARDED_BY(mutex_);
  std::vector<LeaseToken> refused_ ABSL_GUARDED_BY(mutex_);
  uint64_t confirmed_reports_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t heartbeat_ ABSL_GUARDED_BY(mutex_) = 0;
  // An echo before the answer to Hello would seem to renew leases that are lost.
  bool greeted_ ABSL_GUARDED_BY(mutex_) = false;
  std::optional<absl::Status> end_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_WORKER_LINK_H_
