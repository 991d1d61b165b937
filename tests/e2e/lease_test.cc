// Workers that are slow, killed, frozen or restarted.
#include <csignal>
#include <future>
#include <map>
#include <set>
#include <thread>

#include "tests/e2e/fixture.h"
#include "tests/e2e/raw_api.h"

namespace tenure::e2e {
namespace {

using LeaseTest = EndToEnd;

TEST_F(LeaseTest, TasksThatRunOrWaitForTenLeasePeriodsRunOnce) {
  StartWorker(R"(sleep "$1")", {"--lease", "1s", "--slots", "2"});
  const std::string slow = Submit("10");
  const std::string delayed = Submit("0", {.delay = 10s});

  EXPECT_EQ(Story(AwaitEnd(slow)), "succeeded: succeeded");
  const TaskInfo task = AwaitEnd(delayed);
  ASSERT_EQ(Story(task), "succeeded: succeeded");
  EXPECT_GE(task.attempts[0].start_time - task.submit_time, 10s);
  EXPECT_THAT(Runs(), ::testing::UnorderedElementsAre("10", "0"));
}

TEST_F(LeaseTest, SlowTasksDoNotWaitBehindABusyWorker) {
  // Quick tasks first, so that the worker has reason to prefetch.
  StartWorker(R"([ "$1" = quick ] || await never)", {"--lease", "1h"});
  for (int i = 0; i < 50; ++i) client_.Submit("q", "quick");
  Words slow(10);
  for (std::string& id : slow) id = Submit("slow");
  AwaitRuns(51);

  StartWorker("echo second");
  for (size_t i = 1; i < slow.size(); ++i) EXPECT_EQ(AwaitEnd(slow[i]).result, "second\n");
  EXPECT_EQ(Story(Lookup(slow[0])), "running: running");
}

TEST_F(LeaseTest, TaskOfAKilledWorkerRunsElsewhere) {
  const Process& first = StartWorker("await never", {"--lease", "1s", "--name", "first"});
  const std::string id = Submit("a", {.retry = {.max_attempts = 1}});
  AwaitRuns(1);
  first.Signal(SIGKILL);
  StartWorker("echo $TENURE_ATTEMPT", {"--name", "second"});

  const TaskInfo task = AwaitEnd(id);
  ASSERT_EQ(Story(task), "succeeded: lost succeeded");
  EXPECT_THAT(task.attempts[0].worker, HasSubstr("first"));
  EXPECT_THAT(task.attempts[1].worker, HasSubstr("second"));
  EXPECT_EQ(task.result, "2\n");
}

TEST_F(LeaseTest, TaskOfAKilledHandlerRunsAgain) {
  StartWorker("[ $TENURE_ATTEMPT = 2 ] || { echo $$ > pid; await never; }");
  const std::string id = Submit("a", {.retry = {.initial_wait = 1ms}});
  kill(std::stoi(AwaitFile("pid")), SIGKILL);

  const TaskInfo task = AwaitEnd(id);
  ASSERT_EQ(Story(task), "succeeded: failed succeeded");
  EXPECT_THAT(task.attempts[0].error, HasSubstr("killed by SIGKILL"));
}

TEST_F(LeaseTest, AtMostOnceTaskOfAKilledWorkerNeverRunsAgain) {
  const Process& worker = StartWorker("await never", {"--lease", "1s"});
  const std::string id = Submit("a", {.at_most_once = true});
  AwaitRuns(1);
  worker.Signal(SIGKILL);
  StartWorker("true");

  EXPECT_EQ(Story(AwaitEnd(id)), "failed/lease_lost: lost");
  EXPECT_THAT(Runs(), ElementsAre("a"));
}

TEST_F(LeaseTest, RollingRestartsCostNoAttempt) {
  const std::string id = Submit("a", {.retry = {.max_attempts = 1, .max_lost_leases = 1}});
  for (size_t restart = 1; restart <= 3; ++restart) {
    const Process& worker = StartWorker("await never", {"--drain", "50ms"});
    AwaitRuns(restart);
    worker.Signal(SIGTERM);
    ASSERT_EQ(worker.Wait(), 0);
  }
  StartWorker("true");
  EXPECT_EQ(Story(AwaitEnd(id)), "succeeded: interrupted interrupted interrupted succeeded");
}

// A worker freezes in a task's first attempt, until another is running the second.
class FrozenWorkerTest : public EndToEnd {
 protected:
  void SetUp() override {
    frozen_ = &StartWorker("echo $$ > pid; await first; echo stale", {"--lease", "1s"});
    id_ = Submit("a");
    AwaitFile("pid");
    frozen_->Signal(SIGSTOP);
    StartWorker("await second; echo fresh");
    AwaitRuns(2);
  }

  void ExpectSecondAttemptUntouched() {
    // A worker that has left in good order has sent all that it had.
    frozen_->Signal(SIGTERM);
    EXPECT_EQ(frozen_->Wait(), 0);
    EXPECT_EQ(Story(Lookup(id_)), "running: lost running");
    Release("second");
    const TaskInfo task = AwaitEnd(id_);
    EXPECT_EQ(Story(task), "succeeded: lost succeeded");
    EXPECT_EQ(task.result, "fresh\n");
  }

  const Process* frozen_ = nullptr;
  std::string id_;
};

TEST_F(FrozenWorkerTest, HasItsHandlerStoppedWhenItThaws) {
  frozen_->Signal(SIGCONT);
  AwaitDeath("pid");
  ExpectSecondAttemptUntouched();
}

TEST_F(FrozenWorkerTest, HasItsOutcomeRefusedWhenItThaws) {
  Release("first");
  AwaitDeath("pid");
  frozen_->Signal(SIGCONT);
  // Shows that it has reconnected, as the other worker's only slot is busy.
  EXPECT_EQ(AwaitEnd(Submit("b")).result, "stale\n");
  ExpectSecondAttemptUntouched();
}

TEST_F(LeaseTest, OutcomeOrExpiryWinsButNeverBoth) {
  constexpr int kWorkers = 40;
  constexpr uint32_t kTasksEach = 100;
  constexpr auto kPeriod = 500ms;
  std::vector<Task> tasks;
  for (uint32_t i = 0; i < kWorkers * kTasksEach; ++i) {
    tasks.push_back(
        client_.Submit("q" + std::to_string(i % kWorkers), "", {.retry = {.max_lost_leases = 1}}));
  }
  ASSERT_TRUE(client_.Flush().ok());

  // Each worker falls silent, and reports a little before or after its period is up. Returns the
  // tasks whose reports were accepted.
  const auto race = [&](int number) {
    RawWorker worker(broker_.address(), "q" + std::to_string(number), kPeriod);
    const int offset = number - kWorkers / 2;
    const auto report_time =
        std::chrono::steady_clock::now() + kPeriod + offset * std::abs(offset) * 500us;
    std::map<uint64_t, std::string> ids;
    std::vector<v1::Report> reports;
    for (const v1::Lease& lease : worker.Take(kTasksEach)) {
      ids[lease.token()] = lease.task_id();
      reports.push_back(MakeReport(lease, v1::ATTEMPT_OUTCOME_SUCCEEDED, "done"));
    }
    std::this_thread::sleep_until(report_time);
    Words accepted;
    for (const uint64_t lease : worker.Report(reports)) accepted.push_back(ids[lease]);
    return accepted;
  };
  std::vector<std::future<Words>> races(kWorkers);
  for (int i = 0; i < kWorkers; ++i) races[i] = std::async(std::launch::async, race, i);
  std::set<std::string> accepted;
  for (auto& finished : races) {
    for (const std::string& id : finished.get()) accepted.insert(id);
  }

  RecordProperty("outcomes_that_won", static_cast<int>(accepted.size()));

  std::vector<Outcome> heard;
  heard.reserve(tasks.size());
  for (const Task& task : tasks) task.Watch();
  for (const Task& task : tasks) heard.push_back(Must(task.Wait(harness::kPatience)));
  broker_.Start();
  for (size_t i = 0; i < tasks.size(); ++i) {
    const TaskInfo task = Lookup(Must(tasks[i].Id()));
    ASSERT_EQ(Story(task),
              heard[i].succeeded() ? "succeeded: succeeded" : "failed/lease_lost: lost");
    ASSERT_EQ(task.result, heard[i].succeeded() ? "done" : "");
    ASSERT_TRUE(task.succeeded() || !accepted.contains(task.id));
  }
}

TEST_F(LeaseTest, UrgentTaskKeepsItsPriorityThroughRetryExpiryRestartAndRedrive) {
  for (int i = 0; i < 20'000; ++i) client_.Submit("q", "backlog");
  const std::string id = Submit("urgent", {.priority = 1, .retry = {.initial_wait = 10ms}});

  RawWorker failing(broker_.address(), "q");
  const v1::Lease first = failing.Take(1).at(0);
  ASSERT_EQ(first.payload(), "urgent");
  failing.Report({MakeReport(first, v1::ATTEMPT_OUTCOME_FAILED, "once")});
  AwaitStory(id, "ready: failed");

  RawWorker silent(broker_.address(), "q", 1s);
  ASSERT_EQ(silent.Take(1).at(0).payload(), "urgent");
  AwaitStory(id, "ready: failed lost");

  RawWorker leaving(broker_.address(), "q");
  const v1::Lease third = leaving.Take(1).at(0);
  ASSERT_EQ(third.payload(), "urgent");
  leaving.Report({MakeReport(third, v1::ATTEMPT_OUTCOME_FAILED, "twice")});
  broker_.Start();
  AwaitStory(id, "ready: failed lost failed");

  RawWorker last(broker_.address(), "q");
  const v1::Lease fourth = last.Take(1).at(0);
  ASSERT_EQ(fourth.payload(), "urgent");
  v1::Report fatal = MakeReport(fourth, v1::ATTEMPT_OUTCOME_FAILED, "for good");
  fatal.set_never_retry(true);
  last.Report({fatal});
  EXPECT_THAT(Shell("tenure redrive " + id), Prints("1 task redriven\n"));
  broker_.Start();
  EXPECT_EQ(Story(Lookup(id)), "ready: failed lost failed failed");
  EXPECT_EQ(RawWorker(broker_.address(), "q").Take(1).at(0).payload(), "urgent");
}

TEST_F(LeaseTest, BrokerEndsASilentStream) {
  RawWorker worker(broker_.address(), "q", 200ms);
  EXPECT_EQ(worker.AwaitClose().code(), absl::StatusCode::kAborted);
}

}  // namespace
}  // namespace tenure::e2e
