// A namespace at work: its loop, on threads and real clocks.
#ifndef TENURE_BROKER_RUNTIME_NAMESPACE_H_
#define TENURE_BROKER_RUNTIME_NAMESPACE_H_

#include <absl/status/statusor.h>

#include <atomic>
#include <memory>
#include <thread>
#include <utility>

#include "broker/runtime/job_queue.h"
#include "broker/runtime/loop.h"
#include "broker/runtime/thread_pool.h"

namespace tenure::broker {

// Thread-safe. The environment's readers must have stopped before it is destroyed.
class Namespace {
 public:
  static absl::StatusOr<std::unique_ptr<Namespace>> Load(std::unique_ptr<Store> store,
                                                         const Environment& environment);
  ~Namespace() { Stop(); }

  // Starts the loop, and with it the clock of its leases. Call it when workers can connect.
  void Start() {
    thread_ = std::jthread([this] { Run(); });
  }

  // Runs `command(Loop&)` on the loop's thread, in order. After Stop it is dropped.
  template <typename Command>
  void Post(Command command) {
    if (stopping_) return;
    inbox_.Post([this, command = std::move(command)]() mutable { command(*loop_); });
  }

  const LoopContext& context() const { return loop_->context(); }

  // Commits what was posted before, and releases its effects.
  void Stop();

 private:
  Namespace() = default;

  void Run();

  std::atomic<bool> stopping_ = false;
  JobQueue inbox_;
  ThreadPool committer_{"commit", 1};
  std::unique_ptr<Loop> loop_;
  std::jthread thread_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_NAMESPACE_H_
