// Tenure, through its public SDK and on the broker's default settings.
#ifndef TENURE_TESTS_BENCH_TENURE_SYSTEM_H_
#define TENURE_TESTS_BENCH_TENURE_SYSTEM_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tenure/client.h"
#include "tests/bench/system.h"
#include "tests/harness/broker.h"

namespace tenure::bench {

class TenureSystem : public System {
 public:
  // `options` go on every task.
  explicit TenureSystem(TaskOptions options = {}, int slots = 8);

  void Submit(std::string_view payload, bool sample) override;
  void Flush() override;
  void CheckSamples() override;
  std::string Call(std::string_view payload) override;
  pid_t server_pid() const override { return broker_.process().pid(); }
  // Starts at the first call.
  WorkerProcess& worker() override;

  // Submits `tasks`, and watches, fetches and checks the result of every one.
  void Map(size_t tasks);

  harness::Broker& broker() { return broker_; }

 private:
  const TaskOptions options_;
  const int slots_;
  harness::Broker broker_;
  std::optional<WorkerProcess> worker_;
  Client client_;
  // Each task with its expected result.
  std::vector<std::pair<Task, std::string>> samples_;
};

[[noreturn]] void RunTenureWorker(const std::string& address, int slots);

}  // namespace tenure::bench

#endif  // TENURE_TESTS_BENCH_TENURE_SYSTEM_H_
