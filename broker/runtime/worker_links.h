// Connects workers' streams with their sessions in the core.
#ifndef TENURE_BROKER_RUNTIME_WORKER_LINKS_H_
#define TENURE_BROKER_RUNTIME_WORKER_LINKS_H_

#include <absl/container/flat_hash_map.h>

#include <memory>

#include "broker/runtime/loop_context.h"
#include "broker/runtime/worker_link.h"

namespace tenure::broker {

// Used on the loop's thread.
class WorkerLinks {
 public:
  explicit WorkerLinks(const LoopContext& context) : context_(context) {}

  // A link's first request, and only that, has a Hello.
  void Receive(const std::shared_ptr<WorkerLink>& link, v1::WorkRequest& request);
  void Disconnect(const WorkerLink& link);

  // Hands the core's notices to the open commit.
  void ReleaseNotices();

 private:
  const LoopContext& context_;
  SessionId last_session_{};
  absl::flat_hash_map<SessionId, std::shared_ptr<WorkerLink>> links_;
  absl::flat_hash_map<const WorkerLink*, SessionId> sessions_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_WORKER_LINKS_H_
