// Limits, rates and fairness hold over all workers, through faults.
#include <algorithm>
#include <csignal>
#include <map>

#include "tests/e2e/fixture.h"

namespace tenure::e2e {
namespace {

// The starts of listed tasks' last attempts, by the broker's clock, in order.
std::vector<Time> StartTimes(const std::vector<TaskInfo>& tasks) {
  std::vector<Time> starts;
  starts.reserve(tasks.size());
  for (const TaskInfo& task : tasks) starts.push_back(task.attempts.at(0).start_time);
  std::sort(starts.begin(), starts.end());
  return starts;
}

// The most by which any stretch of time has more starts than its share. Each stretch is lengthened
// by 2 ms, as the broker rounds times and paces by another clock.
double LargestBurst(const std::vector<Time>& starts, double per_second) {
  double largest = 0;
  double burst = 0;
  for (size_t i = 0; i < starts.size(); ++i) {
    const std::chrono::duration<double> gap = starts[i] - starts[i == 0 ? 0 : i - 1];
    burst = std::max(0.0, burst - gap.count() * per_second) + 1;
    largest = std::max(largest, burst);
  }
  return largest - 0.002 * per_second;
}

// The most of the tasks' last attempts that overlapped.
int MostAtOnce(const std::vector<TaskInfo>& tasks) {
  std::map<Time, int> changes;
  for (const TaskInfo& task : tasks) {
    ++changes[task.attempts.at(0).start_time];
    --changes[task.attempts.at(0).end_time.value()];
  }
  int most = 0;
  int running = 0;
  for (const auto& [time, change] : changes) most = std::max(most, running += change);
  return most;
}

class FleetLimitTest : public EndToEnd {
 protected:
  void ExpectTenASecond(int workers, const std::string& options) {
    for (int i = 0; i < workers; ++i) StartCommandWorker({"true"}, {"--slots", "4"});
    AwaitPrints("tenure workers --json | wc -l", std::to_string(workers) + "\n");
    Output("seq 30 | tenure map q " + options);
    const std::vector<Time> starts = StartTimes(ListAll());
    EXPECT_EQ(starts.size(), 30);
    EXPECT_LE(LargestBurst(starts, 10), 3);
  }

  // Waits until the key's units in use and the workers' leases both number `count`.
  void AwaitUnits(int count) {
    AwaitPrints(
        "echo $(tenure limit show host:a --json | jq '.in_use + .reserved') "
        "$(tenure workers --json | jq -s 'map(.leases) | add // 0')",
        std::to_string(count) + " " + std::to_string(count) + "\n");
  }
};

TEST_F(FleetLimitTest, RateOfAQueueHoldsWithOneWorker) {
  Output("tenure queue set q --rate 10/s --burst 3");
  ExpectTenASecond(1, "");
}

TEST_F(FleetLimitTest, RateOfAQueueHoldsWithEightWorkers) {
  Output("tenure queue set q --rate 10/s --burst 3");
  ExpectTenASecond(8, "");
}

TEST_F(FleetLimitTest, RateOfAKeyHoldsWithEightWorkers) {
  Output("tenure limit set host --rate 10/s --burst 3");
  ExpectTenASecond(8, "--limit host:a");
}

TEST_F(FleetLimitTest, UnitsInUseEqualLiveLeasesHoweverTasksEnd) {
  Output("tenure limit set host --concurrency 3 --rate 50/s; tenure group create g");
  const std::string script =
      "case $1 in ok) ;; error) exit 1 ;; fatal) exit 65 ;; *) await never ;; esac";
  const auto submit = [&](const std::string& words) {
    return Output("tenure submit q --limit host:a " + words);
  };
  const auto start = [&](const std::string& words) {
    const size_t runs = Runs().size();
    std::string id = submit(words);
    AwaitRuns(runs + 1);
    return id;
  };
  StartWorker(script, {"--lease", "1m"});
  const std::string held = start("held");

  const Process& killed = StartWorker(script, {"--lease", "2s"});
  EXPECT_EQ(AwaitEnd(submit("ok")).reason, EndReason::kNone);
  EXPECT_EQ(AwaitEnd(submit("error --attempts 2 --backoff 1ms")).reason, EndReason::kError);
  EXPECT_EQ(AwaitEnd(submit("fatal")).reason, EndReason::kPermanentError);
  EXPECT_EQ(AwaitEnd(submit("slow --attempts 1 --timeout 50ms")).reason, EndReason::kTimeout);
  EXPECT_EQ(AwaitEnd(submit("slow --deadline 300ms")).reason, EndReason::kDeadlineExceeded);
  Output("tenure cancel " + start("slow"));
  Output("tenure purge " + start("slow"));
  start("slow --group g");
  Output("tenure group cancel g");
  AwaitUnits(1);

  const std::string lost = start("slow --lost-leases 1");
  AwaitUnits(2);
  killed.Signal(SIGKILL);
  broker_.Start();
  EXPECT_EQ(AwaitEnd(lost).reason, EndReason::kLeaseLost);
  AwaitUnits(1);

  const Process& stopped = StartWorker(script, {"--drain", "0s"});
  const std::string interrupted = start("slow --at-most-once");
  stopped.Signal(SIGTERM);
  EXPECT_EQ(AwaitEnd(interrupted).reason, EndReason::kInterrupted);
  AwaitUnits(1);

  // Every unit can still be had, and no more.
  StartWorker(script, {"--slots", "8"});
  for (int i = 0; i < 4; ++i) submit("slow");
  AwaitPrints("tenure limit show host:a --json | jq -c '[.in_use, .waiting]'", "[3,2]\n");
  broker_.Start();
  AwaitUnits(3);
  EXPECT_EQ(Story(Lookup(held)), "running: running");
  Output("tenure cancel --all");
  AwaitUnits(0);
}

TEST_F(FleetLimitTest, SingleTaskOfOneTenantStartsWithinARoundOfAnothersBacklog) {
  Output("seq 200000 | tenure submit q --lines --fairness big > /dev/null");
  Submit("small", {.fairness_key = "small"});
  broker_.Start();
  StartWorker(R"([ "$1" != 2 ] || await never)");
  AwaitRuns(2);
  Words runs = Runs();
  runs.resize(2);
  EXPECT_THAT(runs, ::testing::UnorderedElementsAre("1", "small"));
}

using OutageTest = EndToEnd;

TEST_F(OutageTest, FiftyThousandFailedTasksAreListedAndRedrivenWithinTheQueuesLimits) {
  const Process& failing = Start({"tenure-test-worker", "down"});
  Output("seq 50000 | tenure submit up --lines > ids");
  WaitUntil("all fail", [&] { return Must(admin_.GetQueue("up")).failed == 50'000; });
  failing.Signal(SIGTERM);
  failing.Wait();
  broker_.Start();
  Output("tenure list --queue up --state failed | awk 'NR > 1 { print $1 }' | cmp - ids");

  Output("tenure queue set up --concurrency 12 --rate 10000/s --burst 100");
  for (int i = 0; i < 2; ++i) Start({"tenure-test-worker"});
  EXPECT_EQ(Output("tenure redrive --queue up"), "50000 tasks redriven");
  WaitUntil(
      "all succeed", [&] { return Must(admin_.GetQueue("up")).succeeded == 50'000; }, 150s);

  const std::vector<TaskInfo> tasks = ListAll({.queue = "up"});
  EXPECT_EQ(tasks.size(), 50'000);
  EXPECT_LE(MostAtOnce(tasks), 12);
  EXPECT_LE(LargestBurst(StartTimes(tasks), 10'000), 100);
}

}  // namespace
}  // namespace tenure::e2e
