#include "tests/bench/checks.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <future>
#include <mutex>
#include <semaphore>
#include <stdexcept>
#include <thread>
#include <vector>

#include "tenure/worker.h"
#include "tests/bench/measure.h"
#include "tests/bench/tenure_system.h"
#include "tests/harness/wait.h"

namespace tenure::bench {
namespace {

constexpr const char* kLocalQueue = "local";

double MillisecondsFrom(Clock::time_point start, Clock::time_point end = Clock::now()) {
  return Seconds(end - start) * 1e3;
}

// A worker for kLocalQueue in this process, where a check can see its handlers.
class LocalWorker {
 public:
  LocalWorker(TenureSystem& tenure, int slots, const std::function<void(Context&)>& handler)
      : worker_({.slots = slots,
                 .drain_time = {},
                 .connection = tenure.connection(),
                 .handle_signals = false,
                 .log = [](std::string_view) {}}) {
    worker_.Handle(kLocalQueue, [handler](Context& ctx) {
      handler(ctx);
      return std::string();
    });
    thread_ = std::jthread([this] { worker_.Run().IgnoreError(); });
  }
  ~LocalWorker() { worker_.Stop(); }

 private:
  Worker worker_;
  std::jthread thread_;
};

// Collects moments from any thread.
class Moments {
 public:
  void Add() {
    const std::lock_guard lock(mutex_);
    moments_.push_back(Clock::now());
  }

  // Waits until there are `count`, and returns all in order.
  std::vector<Clock::time_point> Await(size_t count) {
    std::vector<Clock::time_point> moments;
    harness::WaitUntil("the handlers have got that far", [&] {
      const std::lock_guard lock(mutex_);
      moments = moments_;
      return moments.size() >= count;
    });
    return moments;
  }

 private:
  std::mutex mutex_;
  std::vector<Clock::time_point> moments_;
};

struct LookupTimes {
  double by_id_ms;
  double page_ms;
};

// 200 failed tasks, and as many to look up, lie evenly among the rest.
LookupTimes MeasureLookups(const Effort& effort, uint64_t finished) {
  constexpr uint64_t kSpread = 200;
  const uint64_t step = std::max<uint64_t>(finished / kSpread, 2) - 1;
  TenureSystem tenure({}, effort.slots);
  Client& client = tenure.client();
  tenure.worker();
  std::vector<std::string> ids;
  for (uint64_t i = 1; i <= kSpread; ++i) {
    const Task failing =
        client.Submit(kBenchQueue, "", {.delay = std::chrono::hours(1), .deadline = Duration(1)});
    ids.push_back(Require(client.Submit(kBenchQueue, "sample").Id()));
    tenure.SubmitUnmeasured(step - 1, kBenchQueue);
    Require(failing.Wait());
  }
  tenure.worker().AwaitOutcomes(kSpread * step);

  std::vector<double> by_id;
  std::vector<double> pages;
  for (const std::string& id : ids) {
    Clock::time_point start = Clock::now();
    const TaskInfo task = Require(client.Lookup(id));
    by_id.push_back(MillisecondsFrom(start));
    start = Clock::now();
    const TaskPage page =
        Require(Admin(client).ListTasks({.queue = kBenchQueue, .states = {TaskState::kFailed}}));
    pages.push_back(MillisecondsFrom(start));
    if (task.result != "sample" || page.tasks.size() != 100) {
      throw std::runtime_error("a lookup gave the wrong answer");
    }
  }
  return {Percentile(by_id, 0.5), Percentile(pages, 0.5)};
}

}  // namespace

void CheckCancel(const Effort& effort) {
  TenureSystem tenure({}, effort.slots);
  std::counting_semaphore<> step(0);
  std::atomic<Clock::time_point> signalled;
  const LocalWorker worker(tenure, 1, [&](Context& ctx) {
    step.release();
    ctx.SleepFor(kForever);
    signalled = Clock::now();
    step.release();
  });
  const auto await_step = [&] {
    if (!step.try_acquire_for(harness::kPatience)) throw std::runtime_error("no handler moved");
  };
  std::vector<double> cancels;
  std::vector<double> calls;
  MeasureCalls(tenure, /*calls=*/100, {});  // Warms up.
  for (int i = 0; i < 700 * effort.rounds; ++i) {
    calls.push_back(MeasureCalls(tenure, /*calls=*/1, {}).front());
    const std::string id = Require(tenure.client().Submit(kLocalQueue, "").Id());
    await_step();
    const Clock::time_point start = Clock::now();
    Require(tenure.client().Cancel(id));
    await_step();
    cancels.push_back(MillisecondsFrom(start, signalled));
  }
  const double ratio = Percentile(cancels, 0.99) / Percentile(calls, 0.99);
  absl::PrintF(
      "  p50 %.2f ms, p99 %.2f ms: %.2f of the p99 from submit to result, target under 2%s\n",
      Percentile(cancels, 0.5), Percentile(cancels, 0.99), ratio, Verdict(ratio < 2));
}

void CheckGroupCancel(const Effort& effort) {
  const uint64_t tasks = effort.many_tasks / 10;
  TenureSystem tenure({}, effort.slots);
  const Group group = Require(tenure.client().CreateGroup());
  tenure.SubmitUnmeasured(tasks, kLocalQueue, {.group = group.name()});
  Moments started;
  Moments signalled;
  const LocalWorker worker(tenure, effort.slots, [&](Context& ctx) {
    started.Add();
    ctx.SleepFor(kForever);
    signalled.Add();
  });
  const size_t running = std::min<uint64_t>(effort.slots, tasks);
  started.Await(running);
  const double worst_before = Percentile(MeasureCalls(tenure, /*calls=*/500, {}), 1);

  const Clock::time_point start = Clock::now();
  std::future<double> complete_ms = std::async(std::launch::async, [&] {
    Require(group.Cancel());
    Require(group.Wait());
    return MillisecondsFrom(start);
  });
  double worst = 0;
  do {
    worst = std::max(worst, MeasureCalls(tenure, /*calls=*/1, {}).front());
  } while (complete_ms.wait_for(Duration(0)) != std::future_status::ready);
  const double signal_ms = MillisecondsFrom(start, signalled.Await(running).back());
  absl::PrintF("  %d running of %d were signalled in %.1f ms, target under 100%s\n", running, tasks,
               signal_ms, Verdict(signal_ms < 100));
  absl::PrintF(
      "  complete in %.0f ms; the slowest call on another queue took %.1f ms, and %.1f ms before\n",
      complete_ms.get(), worst, worst_before);
}

void CheckLookup(const Effort& effort) {
  const LookupTimes few = MeasureLookups(effort, 1000);
  const LookupTimes many = MeasureLookups(effort, effort.many_tasks);
  const auto print = [&](const char* what, double few_ms, double many_ms) {
    absl::PrintF(
        "  %s: p50 %.2f ms among 1000, %.2f ms among %d: %.1f times, target at most 10%s\n", what,
        few_ms, many_ms, effort.many_tasks, many_ms / few_ms, Verdict(many_ms <= 10 * few_ms));
  };
  print("a result by ID", few.by_id_ms, many.by_id_ms);
  print("a page of 100 failed tasks", few.page_ms, many.page_ms);
}

void CheckRate(const Effort& effort) {
  constexpr int kPerSecond = 10;
  const auto tasks = static_cast<size_t>(kPerSecond * Seconds(effort.round_time)) + 2;
  for (const int count : {1, 8}) {
    TenureSystem tenure({}, effort.slots);
    Require(
        Admin(tenure.client()).SetLimit({"api"}, {.rate = Rate{.count = kPerSecond, .burst = 1}}));
    Moments started;
    std::deque<LocalWorker> workers;
    for (int i = 0; i < count; ++i) {
      workers.emplace_back(tenure, effort.slots, [&](Context&) { started.Add(); });
    }
    tenure.SubmitUnmeasured(tasks, kLocalQueue, {.limits = {{"api"}}});
    const std::vector<Clock::time_point> starts = started.Await(tasks);
    ptrdiff_t busiest = 0;
    for (auto first = starts.begin(); first != starts.end(); ++first) {
      busiest = std::max(
          busiest, std::lower_bound(first, starts.end(), *first + std::chrono::seconds(1)) - first);
    }
    absl::PrintF("  %d worker(s): %.2f starts/s; %d in the busiest second, target at most %d%s\n",
                 count, static_cast<double>(tasks - 1) / Seconds(starts.back() - starts.front()),
                 busiest, kPerSecond + 1, Verdict(busiest <= kPerSecond + 1));
  }
}

void CheckTenant(const Effort& effort) {
  const uint64_t tasks = effort.many_tasks / 10;
  TenureSystem tenure({}, effort.slots);
  tenure.SubmitUnmeasured(tasks, kLocalQueue, {.fairness_key = "large"});
  std::atomic<uint64_t> started = 0;
  std::atomic<uint64_t> started_before = 0;
  const LocalWorker worker(tenure, effort.slots, [&](Context& ctx) {
    if (ctx.payload() == "small") started_before = started.load();
    ++started;
    // Long enough that the backlog outlasts the measurement.
    ctx.SleepFor(std::chrono::milliseconds(1));
  });
  harness::WaitUntil("the backlog is moving",
                     [&] { return started >= std::min<uint64_t>(tasks, 1000); });
  const uint64_t started_at_submit = started;
  const Clock::time_point start = Clock::now();
  Require(tenure.client().Submit(kLocalQueue, "small", {.fairness_key = "small"}).Result());
  absl::PrintF(
      "  submit to result %.1f ms; of the other tenant's %d tasks of 1 ms, %d started first\n",
      MillisecondsFrom(start), tasks, started_before - started_at_submit);
}

}  // namespace tenure::bench
