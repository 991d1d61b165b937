#include "broker/core/lease_table.h"

#include <algorithm>

namespace tenure::broker {

std::vector<TaskNumber> Worker::HeldTasks() const {
  std::vector<TaskNumber> tasks;
  tasks.reserve(leases.size());
  for (const auto& [token, task] : leases) tasks.push_back(task);
  std::sort(tasks.begin(), tasks.end());
  return tasks;
}

Lease* LeaseTable::Find(TaskNumber task) {
  const auto lease = leases_.find(task);
  return lease == leases_.end() ? nullptr : &lease->second;
}

void LeaseTable::Add(TaskNumber task, LeaseToken token, Worker& worker, WallTime granted_at) {
  leases_.emplace(task, Lease{.token = token, .worker = &worker, .granted_at = granted_at});
  worker.leases.emplace(token, task);
}

void LeaseTable::Remove(TaskNumber task) {
  const auto lease = leases_.find(task);
  lease->second.worker->leases.erase(lease->second.token);
  leases_.erase(lease);
}

std::vector<TaskNumber> LeaseTable::LeasedTasks() const {
  std::vector<TaskNumber> tasks;
  tasks.reserve(leases_.size());
  for (const auto& [task, lease] : leases_) tasks.push_back(task);
  std::sort(tasks.begin(), tasks.end());
  return tasks;
}

Worker& LeaseTable::WorkerNamed(const std::string& id) {
  std::unique_ptr<Worker>& worker = workers_[id];
  if (worker == nullptr) worker = std::make_unique<Worker>(Worker{.id = id});
  return *worker;
}

void LeaseTable::RemoveWorker(const Worker& worker) { workers_.erase(workers_.find(worker.id)); }

}  // namespace tenure::broker
