// What to tell one worker's stream, once the commit that it came with is durable.
#ifndef TENURE_BROKER_CORE_WORKER_NOTICE_H_
#define TENURE_BROKER_CORE_WORKER_NOTICE_H_

#include <absl/container/btree_map.h>
#include <absl/status/status.h>

#include <memory>
#include <optional>
#include <vector>

#include "broker/core/task_id.h"
#include "broker/core/task_snapshot.h"
#include "broker/core/types.h"
#include "tenure/v1/work.pb.h"

namespace tenure::broker {

// A new lease, less what is on disk.
struct Grant {
  TaskId task;
  LeaseToken token;
  WallTime deadline;
  uint32_t attempt;
  uint32_t payload_bytes;
  // As in v1::Lease.
  bool exclusive;
  // Null if it has none.
  std::shared_ptr<const std::vector<TaskSnapshot>> inputs;
};

struct StopOrder {
  LeaseToken token;
  v1::StopReason reason;
};

struct WorkerNotice {
  std::vector<Grant> grants;  // With rising tokens.
  std::vector<StopOrder> stops;
  // As in v1::WorkResponse.
  uint64_t confirmed_reports = 0;
  std::vector<LeaseToken> refused;
  // If set, the stream ends with this status.
  std::optional<absl::Status> close;
};

using WorkerNotices = absl::btree_map<SessionId, WorkerNotice>;

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_WORKER_NOTICE_H_
