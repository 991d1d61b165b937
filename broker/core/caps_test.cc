
#include "broker/testing/story.h"

namespace tenure::broker {
namespace {

class QueueCaps : public Story {
 protected:
  void SetUp() override {
    ASSERT_TRUE(TENURE_CALL(UpdateQueue, "name: 'q' settings { cap: 2 cap_per_key: 1 }").ok());
  }

  static std::string Patient(int producer, const std::vector<std::string>& names) {
    std::string text = "wait_for_room { seconds: 30 } request_id { sequence: 1 producer: " +
                       std::to_string(producer) + " }";
    for (const std::string& name : names)
      text += " batches { tasks { queue: 'q' payload: '" + name + "' } }";
    return text;
  }
};

TEST_F(QueueCaps, ARequestGetsInABatchAtATimeAndNobodyElseWaits) {
  const auto answer = Request(Patient(1, {"1", "2", "3", "4", "5"}));
  EXPECT_EQ(*answer, std::nullopt);
  Submit("elsewhere", "queue: 'other'");
  auto& worker = Connect("w", {.slots = 9});
  EXPECT_THAT(worker.held(), ElementsAre("1", "2"));
  EXPECT_THAT(worker.RunAll(), ElementsAre("1", "2", "3", "4", "5"));
  EXPECT_THAT(answer->value()->refusals(), IsEmpty());
  EXPECT_EQ(Get("4")->payload(), "4");
}

TEST_F(QueueCaps, AResendAfterARestartGoesOnFromWhereTheRequestGotTo) {
  const std::string request = Patient(1, {"1", "2", "3"});
  Request(request);
  Restart();
  const auto answer = Request(request);
  EXPECT_THAT(Connect("w").RunAll(), ElementsAre("1", "2", "3"));
  EXPECT_EQ(Get("1")->payload(), "1");
  EXPECT_EQ(Get("3")->payload(), "3");
}

TEST_F(QueueCaps, WhatStillDoesNotFitIsRefusedWithTheCause) {
  const auto answer = Request(Patient(1, {"1", "2", "3", "4"}));
  Sleep(31s);
  const v1::Refusal refusal = answer->value()->refusals(0);
  EXPECT_EQ(refusal.first_batch(), 2);
  EXPECT_EQ(refusal.batch_count(), 2);
  EXPECT_THAT(refusal.message(), HasSubstr("the cap of 2 unfinished tasks on queue q"));
}

TEST_F(QueueCaps, NoMoreGetsInOnceTheCallHasDropped) {
  Request(Patient(1, {"1", "2", "3"}));
  *callers_gone_ = true;
  EXPECT_THAT(Connect("w").RunAll(), ElementsAre("1", "2"));
}

TEST_F(QueueCaps, WaitingProducersTakeTurns) {
  Request(Patient(1, {"a1", "a2", "a3", "a4", "a5"}));
  Request(Patient(2, {"b1", "b2"}));
  EXPECT_THAT(Connect("w").RunAll(), ElementsAre("a1", "a2", "a3", "b1", "a4", "b2", "a5"));
}

TEST_F(QueueCaps, AKeyHasItsOwnAndAnOversizeBatchNeverWaits) {
  Submit("a", "fairness_key: 'a' idempotency_key: 'k'");
  EXPECT_THAT(Refusal("fairness_key: 'a'"), HasSubstr("on key \"a\" of queue q"));
  EXPECT_FALSE(Submit("a", "fairness_key: 'a' idempotency_key: 'k'"));
  const auto answer = Request(R"(wait_for_room { seconds: 30 } batches {
    tasks { queue: 'q' } tasks { queue: 'q' } tasks { queue: 'q' } })");
  EXPECT_THAT(answer->value()->refusals(0).message(), HasSubstr("a batch of 3 can never fit"));
}

TEST_F(QueueCaps, RefusedAndWaitingRequestsPileUpNothing) {
  SubmitMany("t", 2);
  EXPECT_THAT(Refusal(""), HasSubstr("no room"));
  const State& state = broker_.loop().context().state;
  EXPECT_THAT(broker_.loop().context().state.changes().messages, IsEmpty());
  Request(
      "wait_for_room { seconds: 99 } request_id { producer: 1 sequence: 1 } batches { tasks { "
      "queue: 'q' idempotency_key: 'waits' } }");
  Submit("other", "queue: 'other' idempotency_key: 'k'");
  Sleep(3s);
  EXPECT_EQ(state.recent_keys.HolderOf(ScopedKey("other", "k"), {}), std::nullopt);
}

TEST_F(QueueCaps, AnInputThatIsPurgedDuringTheWaitIsNotRunWithout) {
  Submit("input", "queue: 'other'");
  Connect("w", {.queues = {"other"}}).Succeed("input");
  Sleep(3s);
  SubmitMany("t", 2);
  const auto answer = Request(
      "wait_for_room { seconds: 99 } batches { tasks { queue: 'q' after { task_id: <input> } } }");
  EXPECT_EQ(Change("PURGE", "queue: 'other'"), 1);
  Cancel("t1");
  EXPECT_THAT(answer->value()->refusals(0).message(), HasSubstr("no such task"));
}

}  // namespace
}  // namespace tenure::broker
