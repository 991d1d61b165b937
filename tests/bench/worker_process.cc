#include "tests/bench/worker_process.h"

#include <absl/strings/str_cat.h>

#include <cstdlib>
#include <iostream>
#include <thread>
#include <utility>

namespace tenure::bench {
namespace {

std::vector<std::string> SelfWith(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), harness::ProgramPath("tenure-bench"));
  return arguments;
}

std::string ProgressPrefix(uint64_t outcomes) {
  return absl::StrCat("confirmed ", outcomes, " at ");
}

}  // namespace

WorkerProcess::WorkerProcess(std::vector<std::string> arguments)
    : process_(SelfWith(std::move(arguments)), {.piped_input = true}) {
  AwaitOutcomes(0);
}

Clock::time_point WorkerProcess::AwaitOutcomes(uint64_t outcomes) const {
  process_.Write(absl::StrCat(outcomes, "\n"));
  const std::string prefix = ProgressPrefix(outcomes);
  // The monotonic clock is the same in every process.
  return Clock::time_point(
      Clock::duration(std::stoll(process_.WaitForLine(prefix).substr(prefix.size()))));
}

void ReportProgress(const std::function<uint64_t()>& confirmed_outcomes) {
  for (uint64_t outcomes = 0; std::cin >> outcomes;) {
    while (confirmed_outcomes() < outcomes)
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    std::cout << ProgressPrefix(outcomes) << Clock::now().time_since_epoch().count() << std::endl;
  }
  std::_Exit(0);
}

}  // namespace tenure::bench
