// The live leases, and the workers that hold them or are connected.
#ifndef TENURE_BROKER_CORE_LEASE_TABLE_H_
#define TENURE_BROKER_CORE_LEASE_TABLE_H_

#include <absl/container/btree_map.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "broker/core/dense_map.h"
#include "broker/core/types.h"
#include "tenure/v1/task.pb.h"

namespace tenure::broker {

// A worker process. One heartbeat renews all its leases, so they expire together.
struct Worker {
  // The tasks that it holds, in rising order.
  std::vector<TaskNumber> HeldTasks() const;

  std::string id;
  Duration lease_period{};
  DenseMap<LeaseToken, TaskNumber> leases;

  // Not stored. After a load, a worker counts as just heard, and has no stream.
  Uptime heard_at;
  uint64_t connection = 0;
  std::optional<SessionId> session;
};

struct Lease {
  LeaseToken token{};
  Worker* worker = nullptr;
  WallTime granted_at;

  // Not stored: when the broker next acts on the attempt's timeout, and whether it has once.
  Uptime timeout_check = Uptime::max();
  bool timed_out = false;
  // Not stored: the place of the task's queue among those of the worker's stream, if it is there.
  std::optional<uint32_t> subscription;
  // Not stored: what the attempt last said.
  std::shared_ptr<const v1::Progress> progress;
};

class LeaseTable {
 public:
  // Null if the task has no lease.
  Lease* Find(TaskNumber task) { return leases_.Find(task); }

  void Add(TaskNumber task, LeaseToken token, Worker& worker, WallTime granted_at);
  void Remove(TaskNumber task);

  // Finds or adds the worker, which stays at one address until it is removed.
  Worker& WorkerNamed(const std::string& id);
  // It must hold no lease.
  void RemoveWorker(const Worker& worker);
  const absl::btree_map<std::string, std::unique_ptr<Worker>>& workers() const { return workers_; }

  // In rising order.
  std::vector<TaskNumber> LeasedTasks() const;
  size_t size() const { return leases_.size(); }

 private:
  DenseMap<TaskNumber, Lease> leases_;
  absl::btree_map<std::string, std::unique_ptr<Worker>> workers_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_LEASE_TABLE_H_
