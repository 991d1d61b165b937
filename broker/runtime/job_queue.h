// Jobs that wait for a thread.
#ifndef TENURE_BROKER_RUNTIME_JOB_QUEUE_H_
#define TENURE_BROKER_RUNTIME_JOB_QUEUE_H_

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "broker/runtime/executor.h"

namespace tenure::broker {

class JobQueue final : public Executor {
 public:
  void Post(Job job) override;

  // Waits for a job. Empty once the queue is closed and drained.
  Job TakeOne();
  // Waits up to `limit` for a job, and takes all that there are. Doesn't wait once closed.
  std::deque<Job> TakeAll(std::chrono::microseconds limit);

  // Later jobs are dropped.
  void Close();

 private:
  bool HasNews() const { return closed_ || !jobs_.empty(); }

  // Abseil's timed waits follow the wall clock, and these follow the monotonic one.
  std::mutex mutex_;
  std::condition_variable news_;
  std::deque<Job> jobs_;
  bool closed_ = false;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_JOB_QUEUE_H_
