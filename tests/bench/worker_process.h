// A benchmark's worker, which is this program run again in a process of its own.
#ifndef TENURE_TESTS_BENCH_WORKER_PROCESS_H_
#define TENURE_TESTS_BENCH_WORKER_PROCESS_H_

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tests/harness/process.h"

namespace tenure::bench {

using Clock = std::chrono::steady_clock;

class WorkerProcess {
 public:
  // `arguments` start with a subcommand that ends in ReportProgress. Waits until it is connected.
  explicit WorkerProcess(std::vector<std::string> arguments);

  // Waits until the server has confirmed `outcomes` in all, and returns when that was.
  Clock::time_point AwaitOutcomes(uint64_t outcomes) const;

  pid_t pid() const { return process_.pid(); }

 private:
  harness::Process process_;
};

// The child's side: answers AwaitOutcomes until the parent goes away.
[[noreturn]] void ReportProgress(const std::function<uint64_t()>& confirmed_outcomes);

}  // namespace tenure::bench

#endif  // TENURE_TESTS_BENCH_WORKER_PROCESS_H_
