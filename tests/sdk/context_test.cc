// What a handler can do through its context, and how the worker guards it.
#include <atomic>
#include <latch>
#include <optional>
#include <vector>

#include "proto/limits.h"
#include "tests/harness/proxy.h"
#include "tests/sdk/fixture.h"

namespace tenure::sdk_test {
namespace {

using ContextTest = SdkTest;

TEST_F(ContextTest, OneSlotRunsAParentAndItsDescendants) {
  const RunningWorker worker = StartWorker([](Context& ctx) -> Result {
    if (ctx.payload().size() == 40) return "leaf";
    return ctx.Submit(kQueue, ctx.payload() + "x").Result();
  });
  EXPECT_EQ(client_.Submit(kQueue, "").Result().value(), "leaf");
}

TEST_F(ContextTest, ParentsThatResumeNeverOverfillTheSlots) {
  std::atomic<int> active = 0;
  const auto work = [&](const Context& ctx) {
    EXPECT_LE(++active, 2);
    ctx.SleepFor(1ms);
    --active;
  };
  const RunningWorker worker = StartWorker(
      [&](Context& ctx) -> Result {
        work(ctx);
        if (ctx.payload() != "parent") return ctx.payload();
        const Group group = ctx.CreateGroup().value();
        const std::vector<std::string> results = group.Map(kQueue, {"a", "b"}).value();
        work(ctx);
        group.Submit(kQueue, "c");
        const uint64_t succeeded = group.Join().value().counts.succeeded;
        work(ctx);
        return results[0] + results[1] + std::to_string(succeeded);
      },
      {.slots = 2});
  EXPECT_THAT(client_.Map(kQueue, std::vector<std::string>(30, "parent")).value(),
              testing::Each("ab3"));
}

TEST_F(ContextTest, AStopEndsTheWaitAndTheChild) {
  std::promise<Task> child;
  std::promise<absl::Status> waited;
  const RunningWorker worker = StartWorker([&](Context& ctx) -> Result {
    const Task task = ctx.Submit("unserved", "");
    EXPECT_THAT(task.Id(), IsOk());
    child.set_value(task);
    waited.set_value(task.Result().status());
    return "";
  });
  const Task parent = client_.Submit(kQueue, "");
  const Task orphan = child.get_future().get();
  ASSERT_THAT(parent.Cancel(), IsOk());
  EXPECT_EQ(waited.get_future().get().code(), StatusCode::kCancelled);
  EXPECT_EQ(Name(EndOf(orphan).reason), "parent_ended");
}

TEST_F(ContextTest, WaitingForAChildThatAnAncestorBlocksIsAnError) {
  std::promise<std::string> child;
  const RunningWorker worker = StartWorker([&](Context& ctx) -> Result {
    if (ctx.payload() != "parent") return "ran later";
    const auto blocked = IsError(StatusCode::kFailedPrecondition, "running ancestor holds");
    const Group group = ctx.CreateGroup().value();
    const Task task = group.Submit(kQueue, "", {.mailbox = ctx.mailbox()});
    EXPECT_THAT(task.Result(), blocked);
    EXPECT_THAT(group.Join(), blocked);
    child.set_value(task.Id().value());
    return "";
  });
  client_.Submit(kQueue, "parent", {.mailbox = "m"});
  EXPECT_EQ(client_.Attach(child.get_future().get()).Result().value(), "ran later");
}

TEST_F(ContextTest, ChildrenAreDurableBeforeTheSuccessOrElseFailIt) {
  const RunningWorker worker = StartWorker([](Context& ctx) -> Result {
    for (int i = 0; i < 5000; ++i) ctx.Submit(ctx.payload(), "");
    return "";
  });
  ASSERT_THAT(client_.Submit(kQueue, "unserved").Result(), IsOk());
  EXPECT_EQ(admin_.GetQueue("unserved").value().ready, 5000);
  EXPECT_THAT(client_.Submit(kQueue, "bad name", {.retry = {.max_attempts = 1}}).Result(),
              IsError(StatusCode::kAborted, "the submit of a child failed"));
}

TEST_F(ContextTest, StateAndFollowUpsCommitOnlyWithSuccess) {
  const RunningWorker worker = StartWorker([](Context& ctx) -> Result {
    ctx.set_state(ctx.state() + ctx.payload());
    if (ctx.payload() != "a") return "";
    const Input first = ctx.FollowUp(kQueue, "b", {.mailbox = ctx.mailbox()});
    ctx.FollowUp(kQueue, "c", {.after = {first}, .mailbox = ctx.mailbox()});
    return ctx.attempt() == 1 ? RetryAfter(0s, absl::InternalError("once")) : Result(ctx.group());
  });
  const Group group = client_.CreateGroup().value();
  const Task task = group.Submit(kQueue, "a", {.mailbox = "m"});
  EXPECT_EQ(group.Join().value().counts, (GroupCounts{.total = 3, .succeeded = 3}));
  EXPECT_EQ(task.Result().value(), group.name());
  EXPECT_EQ(admin_.GetMailbox("m").value().state, "abc");
}

TEST_F(ContextTest, ABadStateOrFollowUpFailsOnlyItsTask) {
  CapturedLog log;
  const RunningWorker worker = StartWorker(
      [](Context& ctx) -> Result {
        if (ctx.payload() == "mailbox state") ctx.set_state(std::string(kMiB + 1, 'x'));
        if (ctx.payload() == "queue name") ctx.FollowUp("\xff", "");
        for (int i = 0; i < 5 && ctx.payload() == "batch of follow-ups"; ++i) {
          ctx.FollowUp(kQueue, std::string(9 * kMiB, 'x'));
        }
        return "fine";
      },
      {.log = log.function()});
  for (const char* cause : {"mailbox state", "queue name", "batch of follow-ups"}) {
    const TaskInfo end = EndOf(client_.Submit(kQueue, cause, {.mailbox = "m"}));
    EXPECT_EQ(Name(end.reason), "permanent_error");
    EXPECT_THAT(end.error, HasSubstr(cause));
  }
  EXPECT_EQ(client_.Submit(kQueue, "").Result().value(), "fine");
  EXPECT_EQ(log.text(), "");
}

TEST_F(ContextTest, TheLastProgressArrivesAndOutlastsARestart) {
  const RunningWorker worker = StartWorker([](Context& ctx) {
    for (int i = 1; i <= 100'000; ++i) {
      ctx.Log(std::to_string(i % 10));
      ctx.Progress(i, 100'000, std::string(2000, 'm'));
    }
    return WaitForStop(ctx);
  });
  const std::string id = client_.Submit(kQueue, "").Id().value();
  Progress last;
  const auto arrived = [&] {
    last = client_.Lookup(id).value().progress.value_or(Progress());
    return last.done == 100'000;
  };
  WaitUntil("the last progress has arrived", arrived);
  broker_.Start();
  WaitUntil("it has arrived again", arrived);
  EXPECT_EQ(last.message, std::string(kMaxProgressMessageBytes, 'm'));
  EXPECT_EQ(last.log_bytes, 100'000);
  EXPECT_EQ(last.log_tail.size(), kMaxLogTailBytes);
  EXPECT_THAT(last.log_tail, testing::EndsWith("67890"));
}

TEST_F(ContextTest, InAPartitionOnlyExclusiveHandlersStopAndBeforeTheTaskMoves) {
  std::optional<harness::Proxy> proxy(broker_.port());
  std::atomic<StopReason> exclusive_stop = StopReason::kNone;
  const RunningWorker cut_off = StartWorker(
      [&](Context& ctx) {
        Result stopped = WaitForStop(ctx);
        if (!ctx.mailbox().empty()) exclusive_stop = ctx.stop_reason();
        return stopped;
      },
      {.slots = 2, .lease_period = 2s, .connection = {proxy->address()}});
  client_.Submit(kQueue, "");
  const Task exclusive = client_.Submit(kQueue, "", {.mailbox = "m"});
  cut_off.AwaitRunning(2);
  const RunningWorker other = StartWorker([&](Context&) { return Name(exclusive_stop.load()); });
  proxy.reset();
  EXPECT_EQ(exclusive.Result().value(), "disconnected");
  EXPECT_EQ(cut_off.stats().running, 1);
}

TEST_F(ContextTest, AnExclusiveHandlerOutlastsManyLeasePeriodsWhileConnected) {
  const RunningWorker worker =
      StartWorker([](Context& ctx) { return ctx.SleepFor(5s) ? "whole" : Name(ctx.stop_reason()); },
                  {.lease_period = 2s});
  EXPECT_EQ(client_.Submit(kQueue, "", {.mailbox = "m"}).Result().value(), "whole");
}

TEST_F(ContextTest, HandlersThatIgnoreAStopAreShownAsStuck) {
  CapturedLog log;
  std::latch release(1);
  const RunningWorker worker = StartWorker(
      [&](Context& ctx) {
        release.wait();
        return Echo(ctx);
      },
      {.slots = 2, .stuck_after = 50ms, .log = log.function()});
  const std::vector<Task> tasks = client_.SubmitBatch({{kQueue}, {kQueue}});
  worker.AwaitRunning(2);
  EXPECT_EQ(worker.stats().stuck, 0);
  for (const Task& task : tasks) {
    const std::string line = "task " + task.Cancel().value().id + " is stuck";
    WaitUntil("it is logged", [&] { return log.text().find(line) != std::string::npos; });
  }
  EXPECT_EQ(worker.stats().stuck, 2);
  release.count_down();
  EXPECT_EQ(client_.Submit(kQueue, "free").Result().value(), "free");
  WaitUntil("none is stuck", [&] { return worker.stats().stuck == 0; });
}

}  // namespace
}  // namespace tenure::sdk_test
