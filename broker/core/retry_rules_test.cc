#include "broker/testing/story.h"

namespace tenure::broker {
namespace {

class Retries : public Story {
 protected:
  // Fails task "a" until it ends, and checks each wait on the way.
  void ExpectWaits(ScriptedWorker& worker, const std::vector<Duration>& waits) {
    for (const Duration wait : waits) {
      worker.Fail("a");
      const auto chosen = FromProto(Get("a")->ready_time()) - broker_.wall();
      EXPECT_GE(chosen, wait);
      EXPECT_LE(chosen, wait + wait / 5);
      Sleep(std::chrono::ceil<Duration>(chosen) - 1us);
      EXPECT_THAT(worker.held(), IsEmpty());
      Sleep(1us);
    }
    worker.Fail("a", "the last straw");
    EXPECT_EQ(Get("a")->reason(), v1::END_REASON_ERROR);
    EXPECT_EQ(Get("a")->error(), "the last straw");
  }
};

TEST_F(Retries, ByDefaultFiveAttemptsWaitThreefoldFromOneSecond) {
  Submit("a");
  ExpectWaits(Connect("w"), {1s, 3s, 9s, 27s});
  EXPECT_EQ(Status("a"), "failed: error [failed, failed, failed, failed, failed]");
}

TEST_F(Retries, LinearBackoffStopsGrowingAtItsCap) {
  Submit("a", R"(options { retry {
    backoff: BACKOFF_LINEAR initial_wait { seconds: 2 } max_wait { seconds: 5 } } })");
  ExpectWaits(Connect("w"), {2s, 4s, 5s, 5s});
}

TEST_F(Retries, FixedBackoffStaysTheSame) {
  Submit("a", "options { retry { backoff: BACKOFF_FIXED max_attempts: 3 } }");
  ExpectWaits(Connect("w"), {1s, 1s});
}

TEST_F(Retries, AHandlerCanChooseTheWaitOrForbidARetry) {
  Submit("a");
  auto& worker = Connect("w");
  worker.Report("a", "outcome: ATTEMPT_OUTCOME_FAILED retry_after { seconds: 60 }");
  Sleep(59s);
  EXPECT_EQ(Status("a"), "waiting [failed]");
  Sleep(1s);
  EXPECT_EQ(worker.lease("a").attempt(), 2);
  worker.Report("a", "outcome: ATTEMPT_OUTCOME_FAILED never_retry: true");
  EXPECT_EQ(Status("a"), "failed: permanent_error [failed, failed]");
}

TEST_F(Retries, HandBacksAreFree) {
  Submit("a", "options { retry { max_attempts: 1 max_lost_leases: 1 } }");
  auto& worker = Connect("w");
  worker.Report("a", "outcome: ATTEMPT_OUTCOME_NOT_STARTED");
  worker.Report("a", "outcome: ATTEMPT_OUTCOME_INTERRUPTED");
  worker.Report("a", "outcome: ATTEMPT_OUTCOME_INTERRUPTED");
  worker.Succeed("a");
  EXPECT_EQ(Status("a"), "succeeded [interrupted, interrupted, succeeded]");
}

TEST_F(Retries, LostLeasesAreCountedApartFromFailures) {
  Submit("a", "options { retry { max_attempts: 1 max_lost_leases: 3 } }");
  for (const char* id : {"w1", "w2", "w3"}) {
    Connect(id).frozen = true;
    Sleep(11s);
  }
  EXPECT_EQ(Status("a"), "failed: lease_lost [lost, lost, lost]");
}

TEST_F(Retries, AnAtMostOnceTaskRunsAgainOnlyIfItNeverStarted) {
  for (const char* name : {"interrupted", "failed", "lost"}) {
    Submit(name, "options { at_most_once: true }");
  }
  auto& worker = Connect("w");
  worker.Report("interrupted", "outcome: ATTEMPT_OUTCOME_NOT_STARTED");
  worker.Report("interrupted", "outcome: ATTEMPT_OUTCOME_INTERRUPTED");
  worker.Fail("failed");
  worker.frozen = true;
  Sleep(11s);
  EXPECT_EQ(Status("interrupted"), "failed: interrupted [interrupted]");
  EXPECT_EQ(Status("failed"), "failed: error [failed]");
  EXPECT_EQ(Status("lost"), "failed: lease_lost [lost]");
}

TEST_F(Retries, ATaskThatKillsItsWorkersFailsAndItsNeighboursDoNot) {
  for (const char* name : {"before", "killer", "after"}) Submit(name);
  for (int life = 0; life < 5; ++life) {
    auto& worker = Connect("w" + std::to_string(life), {.slots = 3});
    // A worker dies as soon as it holds the killer, with all else that it holds.
    for (auto held = worker.held(); !held.empty(); held = worker.held()) {
      if (std::find(held.begin(), held.end(), "killer") != held.end()) break;
      worker.Succeed(held.front());
    }
    worker.frozen = true;
    Sleep(11s);
  }
  Connect("survivor").RunAll();
  EXPECT_EQ(Status("killer"), "failed: lease_lost [lost, lost, lost, lost, lost]");
  EXPECT_EQ(Status("before"), "succeeded [lost, lost, succeeded]");
  EXPECT_EQ(Status("after"), "succeeded [lost, lost, succeeded]");
}

TEST_F(Retries, OnlyTheLatestHundredAttemptsAreShown) {
  Submit("a", "options { retry { max_attempts: 150 initial_wait {} } }");
  auto& worker = Connect("w");
  for (int i = 0; i < 150; ++i) worker.Fail("a");
  const v1::Task task = Get("a").value();
  ASSERT_THAT(task.attempts(), SizeIs(100));
  EXPECT_EQ(task.attempts(0).number(), 51);
}

}  // namespace
}  // namespace tenure::broker
