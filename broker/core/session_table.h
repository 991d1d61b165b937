// The workers' open streams: what each asks for, what it holds, and what it is yet to be told. None
// of this is stored.
#ifndef TENURE_BROKER_CORE_SESSION_TABLE_H_
#define TENURE_BROKER_CORE_SESSION_TABLE_H_

#include <absl/container/node_hash_map.h>

#include <string>
#include <vector>

#include "broker/core/lease_table.h"
#include "broker/core/queue_table.h"
#include "broker/core/state.h"
#include "broker/core/worker_notice.h"
#include "tenure/v1/work.pb.h"

namespace tenure::broker {

struct Session {
  struct Subscription {
    Queue* queue;
    uint32_t held = 0;
    uint64_t last_served = 0;
  };

  bool HasFreeSlot() const { return held < credit.slots(); }
  bool CanPrefetch() const {
    return credit.slots() > 0 && held < credit.slots() + credit.prefetch_tasks() &&
           held_bytes < credit.prefetch_bytes();
  }

  // Counts a lease, which must be uncounted before its task changes.
  void Count(const Task& task, std::optional<uint32_t> subscription);
  void Uncount(const Task& task, std::optional<uint32_t> subscription);

  SessionId id{};
  Worker* worker = nullptr;
  v1::Credit credit;
  std::vector<Subscription> subscriptions;  // By name.
  uint32_t held = 0;
  uint32_t held_suspects = 0;
  uint64_t held_bytes = 0;
  uint64_t reports = 0;
  // Rises across all sessions, so that the one served longest ago can go first.
  uint64_t last_served = 0;
  bool woken = false;
};

class SessionTable {
 public:
  SessionTable(State& state, QueueTable& queues) : state_(state), queues_(queues) {}

  // Null if it has closed. Stays at one address until then.
  Session* Find(SessionId id);

  // The worker must have no session. Counts the leases that it holds.
  Session& Open(SessionId id, Worker& worker, const v1::Hello& hello);
  // Does nothing if the worker has no session.
  void Close(Worker& worker, absl::Status status);

  void SetCredit(Session& session, const v1::Credit& credit);

  // Call before the record that ends the lease.
  void LeaseEnding(const Lease& lease, const Task& task);

  // Has the next dispatch look at the session.
  void Wake(Session& session);
  // The sessions that may be able to take a task since the previous call, each once.
  std::vector<Session*> TakeWoken();

  WorkerNotice& NoticeFor(SessionId id) { return notices_[id]; }
  // A worker with no stream is told when it next connects.
  void Stop(const Lease& lease, v1::StopReason reason);
  WorkerNotices TakeNotices() { return std::exchange(notices_, {}); }

 private:
  State& state_;
  QueueTable& queues_;
  absl::node_hash_map<SessionId, Session> sessions_;
  std::vector<SessionId> woken_;
  WorkerNotices notices_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_SESSION_TABLE_H_
