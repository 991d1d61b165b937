#include "broker/testing/story.h"

namespace tenure::broker {
namespace {

using Timing = Story;
using Cancelling = Story;

TEST_F(Timing, ADelayedTaskWaitsThroughARestart) {
  Submit("a", "options { delay { seconds: 100 } }");
  auto& worker = Connect("w");
  Sleep(50s);
  Restart();
  Sleep(50s - 1us);
  EXPECT_EQ(Status("a"), "waiting");
  Sleep(1us);
  EXPECT_THAT(worker.held(), ElementsAre("a"));
}

TEST_F(Timing, ADeadlineEndsATaskWhereverItIs) {
  const std::string deadline = "options { deadline { seconds: 5 } }";
  Submit("backing off", deadline);
  Submit("running", deadline);
  Submit("queued", deadline);
  auto& worker = Connect("w");
  worker.Report("backing off", "outcome: ATTEMPT_OUTCOME_FAILED retry_after { seconds: 60 }");
  Sleep(5s - 1us);
  EXPECT_EQ(Status("queued"), "ready");
  Sleep(1us);
  EXPECT_EQ(Status("queued"), "failed: deadline_exceeded");
  EXPECT_EQ(Status("backing off"), "failed: deadline_exceeded [failed]");
  EXPECT_EQ(Status("running"), "failed: deadline_exceeded [running]");
  EXPECT_EQ(worker.stop("running"), v1::STOP_REASON_DEADLINE);
  worker.Succeed("running", "too late");
  EXPECT_EQ(Status("running"), "failed: deadline_exceeded [stopped]");
  EXPECT_EQ(Get("running")->result(), "");
}

TEST_F(Timing, StartWithinBoundsOnlyTheWaitAfterTheDelay) {
  const std::string limit = "options { delay { seconds: 10 } start_within { seconds: 5 } }";
  Submit("started", limit);
  Submit("left waiting", limit);
  auto& worker = Connect("w");
  Sleep(14s);
  EXPECT_EQ(Status("left waiting"), "ready");
  Sleep(1s);
  EXPECT_EQ(Status("left waiting"), "failed: not_started_in_time");
  worker.Fail("started");
  Sleep(2s);
  worker.Succeed("started");
  EXPECT_EQ(Status("started"), "succeeded [failed, succeeded]");
}

TEST_F(Timing, TheBrokerBacksUpATimeoutThatTheWorkerIgnores) {
  Submit("a", "options { timeout { seconds: 2 } retry { max_attempts: 1 } }");
  auto& worker = Connect("w");
  Sleep(11s);
  EXPECT_EQ(worker.stop("a"), std::nullopt);
  Sleep(2s);
  EXPECT_EQ(worker.stop("a"), v1::STOP_REASON_TIMEOUT);
  EXPECT_EQ(Status("a"), "running [running]");
  Sleep(10s);
  EXPECT_EQ(worker.stop("a"), v1::STOP_REASON_LEASE_LOST);
  EXPECT_EQ(Status("a"), "failed: timeout [timed_out]");
}

TEST_F(Cancelling, IsFinalAndTheLeaseLastsUntilTheHandlerStops) {
  Submit("running");
  Submit("queued");
  Submit("next");
  auto& worker = Connect("w");
  worker.Disconnect();
  Cancel("running");
  Cancel("queued");
  Sleep(2s);
  Restart();
  EXPECT_EQ(worker.stop("running"), v1::STOP_REASON_CANCELLED);
  EXPECT_THAT(worker.held(), ElementsAre("running"));
  worker.Fail("running");
  EXPECT_THAT(worker.RunAll(), ElementsAre("next"));
  EXPECT_EQ(Status("running"), "cancelled: cancel_requested [stopped]");
  EXPECT_EQ(Status("queued"), "cancelled: cancel_requested");
}

TEST_F(Cancelling, LeavesAnEndedTaskAsItIs) {
  Submit("a");
  Connect("w").Succeed("a");
  Cancel("a");
  EXPECT_EQ(Status("a"), "succeeded [succeeded]");
}

TEST_F(Cancelling, ARunTaskLivesOnlyWhileSomebodyWaits) {
  Request("batches { tasks { queue: 'q' payload: 'a' } }", /*tethered=*/true);
  const auto attach = [&] {
    broker_.Post([&](Loop& loop) {
      loop.lookups().Add(
          this,
          {.task = IdOf("a"), .wait = Duration::max(), .holds_tether = true, .done = [](auto) {}});
    });
  };
  attach();
  Sleep(60s);
  Restart();
  Sleep(9s);
  attach();
  Sleep(60s);
  broker_.Post([&](Loop& loop) { loop.lookups().Abandon(this); });
  Sleep(9s);
  EXPECT_EQ(Status("a"), "ready");
  Sleep(2s);
  EXPECT_EQ(Status("a"), "cancelled: caller_gone");
}

TEST_F(Cancelling, ARedrivenRunTaskNeedsNoCaller) {
  Request("batches { tasks { queue: 'q' payload: 'a' options { retry { max_attempts: 1 } } } }",
          /*tethered=*/true);
  Connect("w").Fail("a");
  EXPECT_EQ(Change("REDRIVE", ""), 1);
  Sleep(20s);
  EXPECT_EQ(Status("a"), "running [failed, running]");
}

}  // namespace
}  // namespace tenure::broker
