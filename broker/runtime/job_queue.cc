#include "broker/runtime/job_queue.h"

#include <utility>

namespace tenure::broker {

void JobQueue::Post(Job job) {
  {
    const std::lock_guard lock(mutex_);
    if (closed_) return;
    jobs_.push_back(std::move(job));
  }
  news_.notify_one();
}

Job JobQueue::TakeOne() {
  std::unique_lock lock(mutex_);
  news_.wait(lock, [this] { return HasNews(); });
  if (jobs_.empty()) return nullptr;
  Job job = std::move(jobs_.front());
  jobs_.pop_front();
  return job;
}

std::deque<Job> JobQueue::TakeAll(std::chrono::microseconds limit) {
  std::unique_lock lock(mutex_);
  if (limit.count() > 0) news_.wait_for(lock, limit, [this] { return HasNews(); });
  return std::exchange(jobs_, {});
}

void JobQueue::Close() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
  }
  news_.notify_all();
}

}  // namespace tenure::broker
