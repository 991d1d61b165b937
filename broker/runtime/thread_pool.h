// Threads that run jobs. A pool of one runs them in order.
#ifndef TENURE_BROKER_RUNTIME_THREAD_POOL_H_
#define TENURE_BROKER_RUNTIME_THREAD_POOL_H_

#include <pthread.h>

#include <thread>
#include <utility>
#include <vector>

#include "broker/runtime/job_queue.h"

namespace tenure::broker {

class ThreadPool final : public Executor {
 public:
  // `name` is a literal of at most 15 characters, for profilers and debuggers.
  ThreadPool(const char* name, int size) {
    for (int i = 0; i < size; ++i) {
      threads_.emplace_back([this, name] {
        pthread_setname_np(pthread_self(), name);
        while (Job job = jobs_.TakeOne()) job();
      });
    }
  }
  ~ThreadPool() override { Stop(); }

  void Post(Job job) override { jobs_.Post(std::move(job)); }

  // Finishes the jobs that were posted before.
  void Stop() {
    jobs_.Close();
    threads_.clear();
  }

 private:
  JobQueue jobs_;
  std::vector<std::jthread> threads_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_THREAD_POOL_H_
