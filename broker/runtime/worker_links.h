// Connects workers' streams with their sessions in the core. A request whose follow-ups need a read
// waits for it here, with those behind it, but their heartbeats don't.
#ifndef TENURE_BROKER_RUNTIME_WORKER_LINKS_H_
#define TENURE_BROKER_RUNTIME_WORKER_LINKS_H_

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <deque>
#include <memory>

#include "broker/runtime/prereading.h"
#include "broker/runtime/worker_link.h"

namespace tenure::broker {

// Used on the loop's thread.
class WorkerLinks {
 public:
  WorkerLinks(const LoopContext& context, Prereader& prereader)
      : context_(context), prereader_(prereader) {}

  // A link's first request, and only that, has a Hello. Null says that its stream has ended.
  void Receive(const std::shared_ptr<WorkerLink>& link, std::shared_ptr<v1::WorkRequest> request);

  // Hands the core's notices to the open commit.
  void Release(WorkerNotices&& notices);

 private:
  struct Peer {
    SessionId session{};
    std::shared_ptr<WorkerLink> link;
    std::deque<std::shared_ptr<v1::WorkRequest>> requests;
    // For the first of them.
    std::optional<Prereading> reading;
  };

  void Advance(Peer& peer);
  bool HasReadsFor(Peer& peer, const v1::WorkRequest& request);
  void Renew(Peer& peer, v1::WorkRequest& request);

  const LoopContext& context_;
  Prereader& prereader_;
  SessionId last_session_{};
  absl::node_hash_map<SessionId, Peer> peers_;
  absl::flat_hash_map<const WorkerLink*, Peer*> by_link_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_WORKER_LINKS_H_
