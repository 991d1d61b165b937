#include "broker/core/lease_table.h"

#include <algorithm>

namespace tenure::broker {

std::vector<TaskNumber> Worker::HeldTasks() const {
  std::vector<TaskNumber> tasks;
  tasks.reserve(leases.size());
  leases.ForEach([&](LeaseToken, TaskNumber task) { tasks.push_back(task); });
  std::sort(tasks.begin(), tasks.end());
  return tasks;
}

void LeaseTable::Add(TaskNumber task, LeaseToken token, Worker& worker, WallTime granted_at) {
  leases_.Add(task, {.token = token, .worker = &worker, .granted_at = granted_at});
  worker.leases.Add(token, task);
}

void LeaseTable::Remove(TaskNumber task) {
  const Lease& lease = *leases_.Find(task);
  lease.worker->leases.Erase(lease.token);
  leases_.Erase(task);
}

std::vector<TaskNumber> LeaseTable::LeasedTasks() const {
  std::vector<TaskNumber> tasks;
  tasks.reserve(leases_.size());
  leases_.ForEach([&](TaskNumber task, const Lease&) { tasks.push_back(task); });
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
