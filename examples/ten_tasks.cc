// Ten tasks that succeed, fail once, time out or always fail, on a worker with three slots. Prints
// how each ended. Ctrl-C stops it cleanly. It needs a broker, which $TENURE_BROKER may name.
#include <tenure/client.h>
#include <tenure/worker.h>

#include <atomic>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <map>
#include <string>
#include <vector>

namespace {

using namespace std::chrono_literals;

constexpr const char* kQueue = "ten-tasks";

// The payload says how to behave.
absl::StatusOr<std::string> Behave(tenure::Context& ctx) {
  const std::string& kind = ctx.payload();
  std::cerr << "starting " + kind + ", attempt " + std::to_string(ctx.attempt()) + "\n";
  // A handler should return soon after it is asked to stop, which SleepFor makes easy.
  if (!ctx.SleepFor(kind == "time-out" ? 1h : 100ms)) {
    return absl::CancelledError("stopped by " + Name(ctx.stop_reason()));
  }
  if (kind == "always-fail" || (kind == "fail-once" && ctx.attempt() == 1)) {
    return absl::InternalError("it went wrong");
  }
  return "done";
}

void PrintSummary(const std::vector<std::string>& kinds,
                  const std::vector<tenure::TaskInfo>& ends) {
  std::map<std::string, int> states;
  size_t attempts = 0;
  for (size_t i = 0; i < ends.size(); ++i) {
    std::cout << std::left << std::setw(13) << kinds[i] << std::setw(11) << Name(ends[i].state)
              << "attempts:";
    for (const tenure::Attempt& attempt : ends[i].attempts)
      std::cout << ' ' << Name(attempt.outcome);
    std::cout << (ends[i].attempts.empty() ? " none\n" : "\n");
    ++states[Name(ends[i].state)];
    attempts += ends[i].attempts.size();
  }
  std::cout << states["succeeded"] << " succeeded, " << states["failed"] << " failed, "
            << states["cancelled"] << " cancelled, in " << attempts << " attempts\n";
}

int Fail(const absl::Status& status) {
  std::cerr << status.message() << '\n';
  return 1;
}

}  // namespace

int main() {
  const std::vector<std::string> kinds = {
      "succeed", "fail-once", "time-out",    "succeed",  "always-fail",
      "succeed", "fail-once", "always-fail", "time-out", "succeed",
  };
  const tenure::TaskOptions options = {
      .timeout = 1s,
      .retry = {.max_attempts = 3, .initial_wait = 100ms},
  };

  tenure::Worker worker({.slots = 3, .drain_time = 200ms});
  worker.Handle(kQueue, Behave);
  std::atomic<size_t> unfinished = kinds.size();

  // Declared last, so that its callbacks can't outlive what they use.
  tenure::Client client;
  std::vector<tenure::Task> tasks;
  tasks.reserve(kinds.size());
  for (const std::string& kind : kinds) {
    tasks.push_back(client.Submit(kQueue, kind, options));
    tasks.back().OnDone([&](const auto& /*outcome*/) {
      if (--unfinished == 0) worker.Stop();
    });
  }
  if (const absl::Status submitted = client.Flush(); !submitted.ok()) return Fail(submitted);

  // Until the last task ends, or Ctrl-C.
  if (const absl::Status worked = worker.Run(); !worked.ok()) return Fail(worked);

  // Unfinished tasks would wait in the broker for the next run. Cancel leaves the others alone.
  std::vector<tenure::TaskInfo> ends;
  for (const tenure::Task& task : tasks) {
    const absl::StatusOr<tenure::TaskInfo> end = task.Cancel();
    if (!end.ok()) return Fail(end.status());
    ends.push_back(*end);
  }
  PrintSummary(kinds, ends);
  return 0;
}
