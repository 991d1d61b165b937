#include "broker/testing/story.h"

namespace tenure::broker {
namespace {

using Leases = Story;

TEST_F(Leases, HeartbeatsKeepALeaseAndWriteNothing) {
  Submit("a");
  auto& worker = Connect("w");
  Sleep(5s);
  const CommitNumber before = broker_.loop().context().pipeline.durable();
  Sleep(100s);
  EXPECT_EQ(broker_.loop().context().pipeline.durable(), before);
  worker.Succeed("a", "done");
  EXPECT_EQ(Status("a"), "succeeded [succeeded]");
  EXPECT_EQ(Get("a")->result(), "done");
}

TEST_F(Leases, OnlyTheCurrentLeaseCanEndATask) {
  Submit("a");
  auto& frozen = Connect("frozen");
  auto& other = Connect("other");
  frozen.frozen = true;
  Sleep(9s);
  EXPECT_THAT(other.held(), IsEmpty());
  Sleep(2s);
  EXPECT_NE(other.lease("a").token(), frozen.lease("a").token());

  frozen.frozen = false;
  EXPECT_EQ(frozen.stream_end().value().code(), absl::StatusCode::kAborted);
  frozen.Connect();
  EXPECT_EQ(frozen.stop("a"), v1::STOP_REASON_LEASE_LOST);
  frozen.Succeed("a", "stale");
  EXPECT_EQ(frozen.refusals(), 1);
  EXPECT_EQ(Status("a"), "running [lost, running]");
  other.Succeed("a", "fresh");
  EXPECT_EQ(Get("a")->result(), "fresh");
  EXPECT_EQ(Get("a")->attempts(0).worker(), "frozen");
  EXPECT_EQ(Get("a")->attempts(1).worker(), "other");
}

TEST_F(Leases, AWorkerCannotReportOnAnothersLease) {
  Submit("a");
  auto& holder = Connect("holder");
  auto& other = Connect("other");
  other.Send("reports { outcome: ATTEMPT_OUTCOME_SUCCEEDED lease: " +
             std::to_string(holder.lease("a").token()) + " }");
  EXPECT_EQ(other.refusals(), 1);
  EXPECT_EQ(Status("a"), "running [running]");
}

TEST_F(Leases, AReconnectResumesWhatArrivedAndRequeuesTheRestForFree) {
  Submit("arrived");
  Submit("missed");
  auto& worker = Connect("w", {.slots = 2});
  const uint64_t first_token = worker.lease("missed").token();
  worker.Forget("missed");
  worker.Disconnect();
  Sleep(5s);
  worker.Connect();
  EXPECT_THAT(worker.held(), ElementsAre("arrived", "missed"));
  EXPECT_NE(worker.lease("missed").token(), first_token);
  EXPECT_EQ(worker.lease("missed").attempt(), 1);
  worker.RunAll();
  EXPECT_EQ(Status("arrived"), "succeeded [succeeded]");
  EXPECT_EQ(Status("missed"), "succeeded [succeeded]");
}

TEST_F(Leases, ALeaseThatNeverLeftTheBrokerIsRequeuedWhenItsStreamCloses) {
  auto& leaving = Connect("leaving");
  leaving.frozen = true;
  Submit("a", "options { at_most_once: true }");
  auto& other = Connect("other");
  EXPECT_THAT(other.held(), IsEmpty());
  leaving.Disconnect();
  EXPECT_EQ(other.lease("a").attempt(), 1);
}

TEST_F(Leases, AGoodbyeRequeuesWhatWasOnItsWay) {
  auto& leaving = Connect("leaving");
  Submit("a");
  leaving.Forget("a");
  leaving.Send("goodbye: true");
  EXPECT_EQ(leaving.stream_end(), absl::OkStatus());
  EXPECT_EQ(Status("a"), "ready");
}

TEST_F(Leases, ADelayedHelloDoesNotDisplaceALaterStream) {
  Submit("a");
  auto& worker = Connect("w");
  worker.Connect();
  auto& ghost = Connect("w");
  EXPECT_EQ(ghost.stream_end().value().code(), absl::StatusCode::kAborted);
  worker.Succeed("a");
  EXPECT_EQ(Status("a"), "succeeded [succeeded]");
}

TEST_F(Leases, OutliveTheBrokerAndDowntimeDoesNotCount) {
  Submit("resumed");
  auto& returning = Connect("returning");
  Submit("abandoned");
  Connect("dead").frozen = true;
  Sleep(9s);
  broker_.StepWallClock(1h);
  Restart();
  Sleep(9s);
  EXPECT_EQ(Status("abandoned"), "running [running]");
  Sleep(2s);
  EXPECT_EQ(Status("abandoned"), "ready [lost]");
  returning.Succeed("resumed");
  EXPECT_EQ(Status("resumed"), "succeeded [succeeded]");
}

TEST_F(Leases, IgnoreStepsOfTheWallClock) {
  Submit("a");
  auto& worker = Connect("w");
  broker_.StepWallClock(1h);
  Sleep(1s);
  EXPECT_EQ(Status("a"), "running [running]");
  worker.frozen = true;
  broker_.StepWallClock(-2h);
  Sleep(11s);
  EXPECT_EQ(Status("a"), "ready [lost]");
}

TEST_F(Leases, AResultOverTheLimitFailsItsTaskForGood) {
  Submit("a");
  Connect("w").Succeed("a", std::string(kMaxResultBytes + 1, 'x'));
  EXPECT_EQ(Status("a"), "failed: permanent_error [failed]");
  EXPECT_EQ(Get("a")->error(), "result of 16777217 bytes is over the limit of 16777216 bytes");
}

}  // namespace
}  // namespace tenure::broker
