#include <algorithm>
#include <atomic>
#include <csignal>
#include <latch>
#include <stdexcept>
#include <vector>

#include "tests/harness/loopback.h"
#include "tests/harness/proxy.h"
#include "tests/sdk/fixture.h"

namespace tenure::sdk_test {
namespace {

class WorkerTest : public SdkTest {
 protected:
  // Enough quick tasks that a worker prefetches, and runs them on one thread.
  std::vector<NewTask> QuickTasks() { return {5000, {kQueue, "quick"}}; }
};

TEST_F(WorkerTest, TheContextDescribesTheAttempt) {
  const Task task = client_.Submit(kQueue, "in", {.timeout = 1h, .headers = {{"trace", "7"}}});
  const std::string id = task.Id().value();
  const RunningWorker worker = StartWorker(
      [&](Context& ctx) {
        EXPECT_EQ(ctx.task_id(), id);
        EXPECT_EQ(ctx.queue(), kQueue);
        EXPECT_EQ(ctx.attempt(), 1);
        EXPECT_NE(ctx.lease_token(), 0);
        EXPECT_EQ(ctx.headers(), (Headers{{"trace", "7"}}));
        EXPECT_EQ(ctx.header("trace"), "7");
        EXPECT_EQ(ctx.header("other"), std::nullopt);
        EXPECT_GT(ctx.deadline().value(), std::chrono::steady_clock::now() + 50min);
        EXPECT_TRUE(ctx.SleepFor(1ms));
        return Echo(ctx);
      },
      {.name = "alpha"});
  const TaskInfo end = EndOf(task);
  EXPECT_EQ(end.result, "in");
  EXPECT_THAT(end.attempts.at(0).worker, testing::StartsWith("alpha-"));
  WaitUntil("the outcome is confirmed", [&] { return worker.stats().confirmed == 1; });
}

TEST_F(WorkerTest, AHandlerDecidesHowItsFailureIsRetried) {
  const RunningWorker worker = StartWorker([](Context& ctx) -> Result {
    if (ctx.payload() == "throw") throw std::runtime_error("bad \xff byte");
    if (ctx.payload() == "never") return NeverRetry(absl::NotFoundError("no such file"));
    if (ctx.attempt() == 1) return RetryAfter(-1s, absl::UnavailableError("busy"));
    return "second time";
  });
  const TaskOptions slow_retries = {.retry = {.initial_wait = 1h}};
  const TaskInfo thrown = EndOf(client_.Submit(kQueue, "throw", {.retry = {.max_attempts = 1}}));
  EXPECT_EQ(thrown.error, "the handler threw: bad ? byte");
  EXPECT_THAT(client_.Submit(kQueue, "never", slow_retries).Result(),
              IsError(StatusCode::kAborted, "(permanent_error): no such file"));
  EXPECT_EQ(History(EndOf(client_.Submit(kQueue, "soon", slow_retries))), "failed succeeded");
}

TEST_F(WorkerTest, ATimeoutOverridesTheResultAndTheNextAttemptStartsClean) {
  const RunningWorker worker = StartWorker([](Context& ctx) -> Result {
    if (ctx.payload() == "hang") {
      EXPECT_FALSE(ctx.SleepFor(kForever));
      EXPECT_EQ(ctx.stop_reason(), StopReason::kTimeout);
    }
    return ctx.stop_token().stop_requested() ? "stopped" : "clean";
  });
  const TaskInfo hung =
      EndOf(client_.Submit(kQueue, "hang", {.timeout = 50ms, .retry = {.max_attempts = 1}}));
  EXPECT_EQ(History(hung), "timed_out");
  EXPECT_THAT(hung.error, HasSubstr("timeout of 50ms"));
  EXPECT_EQ(client_.Submit(kQueue, "").Result().value(), "clean");
}

TEST_F(WorkerTest, ATimeoutIsEnforcedWithNoBrokerInReach) {
  std::promise<StopReason> reason;
  std::once_flag once;
  ASSERT_TRUE(client_.Submit(kQueue, "", {.timeout = 500ms}).Id().ok());
  const RunningWorker worker = StartWorker([&](Context& ctx) {
    std::call_once(once, [&] {
      broker_.Kill();
      ctx.SleepFor(kForever);
      reason.set_value(ctx.stop_reason());
    });
    return Echo(ctx);
  });
  EXPECT_EQ(reason.get_future().get(), StopReason::kTimeout);
  broker_.Start();
}

TEST_F(WorkerTest, SlowTasksBehindQuickOnesFillEverySlot) {
  constexpr int kSlots = 16;
  std::latch all_running(kSlots);
  const RunningWorker worker = StartWorker(
      [&](Context& ctx) {
        if (ctx.payload() == "slow") all_running.arrive_and_wait();
        return Echo(ctx);
      },
      {.slots = kSlots});
  std::vector<NewTask> tasks = QuickTasks();
  tasks.insert(tasks.end(), kSlots, {kQueue, "slow"});
  EXPECT_EQ(client_.SubmitBatch(tasks).back().Result().value(), "slow");
}

TEST_F(WorkerTest, WhatWaitsBehindASlowTaskGoesToAnotherWorker) {
  std::vector<NewTask> batch = QuickTasks();
  batch[4000].payload = "slow";
  const std::vector<Task> tasks = client_.SubmitBatch(batch);
  std::latch stuck(1);
  const RunningWorker first = StartWorker([&](Context& ctx) {
    if (ctx.payload() != "slow") return Echo(ctx);
    stuck.count_down();
    return WaitForStop(ctx);
  });
  stuck.wait();
  // The outcome just before the slow task doesn't wait for it either.
  EXPECT_TRUE(tasks[3999].Result().ok());
  const RunningWorker second = StartWorker(Echo);
  EXPECT_EQ(History(EndOf(tasks[4001])), "succeeded");
  EXPECT_EQ(History(EndOf(tasks.back())), "succeeded");
}

TEST_F(WorkerTest, NoTaskRunsTwiceThroughCutConnections) {
  constexpr int kTasks = 50'000;
  harness::Proxy proxy(broker_.port());
  std::vector<std::atomic<int>> runs(kTasks);
  const RunningWorker worker = StartWorker(
      [&](Context& ctx) {
        const int number = std::stoi(ctx.payload());
        ++runs[number];
        if (number % 5000 == 0) proxy.Cut();
        return Echo(ctx);
      },
      {.slots = 4, .connection = {proxy.address()}});
  std::vector<Task> tasks;
  for (int i = 0; i < kTasks; ++i) {
    tasks.push_back(client_.Submit(kQueue, std::to_string(i)));
    tasks.back().Watch();
  }
  for (const Task& task : tasks) ASSERT_TRUE(task.Result().ok());
  EXPECT_EQ(std::count(runs.begin(), runs.end(), 1), kTasks);
  EXPECT_GT(proxy.connections(), 1);
}

TEST_F(WorkerTest, ADrainFinishesWhatRunsAndTakesNothingNew) {
  std::latch may_finish(1);
  RunningWorker worker = StartWorker(
      [&](Context& ctx) {
        may_finish.wait();
        EXPECT_FALSE(ctx.stop_requested());
        return Echo(ctx);
      },
      {.slots = 2, .drain_time = kForever});
  const Task running = client_.Submit(kQueue, "running");
  worker.AwaitRunning(1);
  worker.Stop();
  const std::string later = client_.Submit(kQueue, "later").Id().value();
  may_finish.count_down();
  EXPECT_TRUE(worker.AwaitEnd().ok());
  EXPECT_EQ(client_.Lookup(running.Id().value()).value().result, "running");
  const TaskInfo untouched = client_.Lookup(later).value();
  EXPECT_EQ(Name(untouched.state), "ready");
  EXPECT_EQ(History(untouched), "");
}

TEST_F(WorkerTest, AfterTheDrainTimeAResultCountsAndAnErrorIsFree) {
  RunningWorker worker = StartWorker(
      [](Context& ctx) {
        const Result stopped = WaitForStop(ctx);
        return ctx.payload() == "finish" ? Name(ctx.stop_reason()) : stopped;
      },
      {.slots = 2, .drain_time = 10ms});
  const Task finished = client_.Submit(kQueue, "finish");
  const Task interrupted = client_.Submit(kQueue, "", {.retry = {.max_attempts = 1}});
  worker.AwaitRunning(2);
  worker.Stop();
  EXPECT_TRUE(worker.AwaitEnd().ok());
  EXPECT_EQ(worker.stats().confirmed, 1);
  EXPECT_EQ(worker.stats().handed_back, 1);
  EXPECT_EQ(finished.Result().value(), "shutdown");
  const RunningWorker next = StartWorker(Echo);
  EXPECT_EQ(History(EndOf(interrupted)), "interrupted succeeded");
}

TEST_F(WorkerTest, ASecondSignalSkipsTheWaitAndDispositionsAreRestored) {
  const auto earlier = std::signal(SIGTERM, SIG_IGN);
  RunningWorker worker({.drain_time = kForever, .connection = connection()}, WaitForStop);
  client_.Submit(kQueue, "");
  worker.AwaitRunning(1);
  std::raise(SIGTERM);
  std::raise(SIGINT);
  EXPECT_TRUE(worker.AwaitEnd().ok());
  EXPECT_EQ(std::signal(SIGTERM, earlier), SIG_IGN);
}

TEST_F(WorkerTest, StoppingWithNoBrokerCountsTheUndeliveredOutcomes) {
  RunningWorker worker = StartWorker(
      [](Context& ctx) {
        ctx.SleepFor(kForever);
        return Echo(ctx);
      },
      {.drain_time = 0s});
  ASSERT_TRUE(client_.Submit(kQueue, "").Id().ok());
  worker.AwaitRunning(1);
  broker_.Kill();
  worker.Stop();
  EXPECT_THAT(worker.AwaitEnd(), IsError(StatusCode::kUnavailable, "1 outcome(s) undelivered"));
}

TEST_F(WorkerTest, AWorkerWaitsQuietlyForItsBroker) {
  broker_.Kill();
  CapturedLog log;
  const RunningWorker worker = StartWorker(Echo, {.log = log.function()});
  WaitUntil("the worker has logged", [&] { return !log.text().empty(); });
  broker_.Start();
  EXPECT_EQ(client_.Submit(kQueue, "x").Result().value(), "x");
  const std::string address = broker_.address();
  EXPECT_EQ(log.text(), "can't reach the broker at " + address +
                            ": Connection refused; will keep trying\n"
                            "connected to the broker at " +
                            address + "\n");
}

TEST(LoneWorkerTest, ItStopsCleanlyWithoutEverConnecting) {
  const harness::ReservedPort dead;
  Worker worker({.connection = {dead.address()}});
  worker.Handle(kQueue, Echo);
  worker.Stop();
  EXPECT_TRUE(worker.Run().ok());
  EXPECT_THAT(worker.Run(), IsError(StatusCode::kFailedPrecondition, "once"));
}

TEST(LoneWorkerTest, BadOptionsEndRunAtOnce) {
  const harness::ReservedPort dead;
  const auto run = [&](WorkerOptions options, const std::vector<std::string>& queues) {
    options.connection = {dead.address()};
    Worker worker(std::move(options));
    for (const std::string& queue : queues) worker.Handle(queue, Echo);
    return worker.Run();
  };
  constexpr StatusCode kInvalid = StatusCode::kInvalidArgument;
  EXPECT_THAT(run({.slots = 0}, {kQueue}), IsError(kInvalid, "slot"));
  EXPECT_THAT(run({.slots = 10'001}, {kQueue}), IsError(kInvalid, "limit of 10000"));
  EXPECT_THAT(run({.lease_period = 1ms}, {kQueue}), IsError(kInvalid, "lease period"));
  EXPECT_THAT(run({.name = "a b"}, {kQueue}), IsError(kInvalid, "worker name"));
  EXPECT_THAT(run({}, {}), IsError(kInvalid, "at least one queue"));
  EXPECT_THAT(run({}, {"a b"}), IsError(kInvalid, "queue name"));
  EXPECT_THAT(run({}, {kQueue, kQueue}), IsError(kInvalid, "two handlers"));
}

}  // namespace
}  // namespace tenure::sdk_test
