// Tenure, through its public SDK and on the broker's default settings.
#ifndef TENURE_TESTS_BENCH_TENURE_SYSTEM_H_
#define TENURE_TESTS_BENCH_TENURE_SYSTEM_H_

#include <atomic>
#include <deque>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "tenure/admin.h"
#include "tenure/client.h"
#include "tests/bench/system.h"
#include "tests/harness/broker.h"

namespace tenure::bench {

inline constexpr const char* kBenchQueue = "bench";

inline void Require(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

template <typename Value>
Value Require(absl::StatusOr<Value> value) {
  Require(value.status());
  return *std::move(value);
}

class TenureSystem;

// How a flow differs from the plain one.
struct Workload {
  TaskOptions options;
  // Changes the options for each task, which it is given the number of.
  std::function<void(uint64_t, TaskOptions&)> vary;
  // Runs before the clock starts.
  std::function<void(TenureSystem&)> prepare;
  // If not 0, each task runs after the one that was submitted this many before it.
  size_t chains = 0;
  // The producer watches the namespace, and must hear of every success.
  bool watched = false;
  // Tasks go to these in turn. With several, each has a worker with one slot.
  int queues = 1;
};

class TenureSystem : public System {
 public:
  explicit TenureSystem(Workload workload = {}, int slots = 8);

  void Submit(std::string_view payload, bool sample) override;
  void Flush() override;
  void CheckSamples() override;
  std::string Call(std::string_view payload) override;
  pid_t server_pid() const override { return broker_.process().pid(); }
  // Starts at the first call.
  WorkerProcess& worker() override;

  // Submits `tasks`, and watches, fetches and checks the result of every one.
  void Map(size_t tasks);

  // Submits and flushes tasks that are no part of the workload.
  void SubmitUnmeasured(uint64_t tasks, const char* queue, const TaskOptions& options = {});

  Client& client() { return client_; }
  Connection connection() const { return {broker_.address(), "default"}; }
  harness::Broker& broker() { return broker_; }

 private:
  const Workload workload_;
  TaskOptions options_;
  const std::vector<std::string> queues_;
  const int slots_;
  harness::Broker broker_;
  std::optional<WorkerProcess> worker_;
  Client client_;
  // Each task with its expected result.
  std::vector<std::pair<Task, std::string>> samples_;
  uint64_t submitted_ = 0;
  // The last task of each chain, oldest first.
  std::deque<Task> chain_ends_;
  std::atomic<uint64_t> successes_heard_ = 0;
  std::optional<Subscription> watch_;
};

[[noreturn]] void RunTenureWorker(const std::string& address, int slots, int queues);

}  // namespace tenure::bench

#endif  // TENURE_TESTS_BENCH_TENURE_SYSTEM_H_
