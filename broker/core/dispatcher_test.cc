#include "broker/testing/story.h"

namespace tenure::broker {
namespace {

using Dispatch = Story;

TEST_F(Dispatch, GoesByPriorityAndThenSubmitOrder) {
  Submit("low", "options { priority: -2147483648 }");
  Submit("first");
  Submit("urgent", "options { priority: 2147483647 }");
  Submit("second", "options { at_most_once: true }");
  Submit("third");
  EXPECT_THAT(Connect("w").RunAll(), ElementsAre("urgent", "first", "second", "third", "low"));
}

TEST_F(Dispatch, ARetryKeepsItsPriorityThroughARestart) {
  Submit("backlog 1");
  Submit("backlog 2");
  Submit("urgent", "options { priority: 9 }");
  auto& worker = Connect("w");
  worker.Fail("urgent");
  Restart();
  Sleep(2s);
  EXPECT_THAT(worker.RunAll(), ElementsAre("backlog 1", "urgent", "backlog 2"));
}

TEST_F(Dispatch, FairnessKeysTakeTurnsWithinAPriority) {
  SubmitMany("big", 4, "fairness_key: 'big'");
  SubmitMany("none", 2);
  Submit("small", "fairness_key: 'small'");
  Submit("urgent", "fairness_key: 'big' options { priority: 1 }");
  Restart();
  const std::vector<std::string> order = Connect("w").RunAll();
  EXPECT_EQ(order[0], "urgent");
  EXPECT_THAT(std::vector(&order[1], &order[4]), UnorderedElementsAre("big1", "none1", "small"));
  EXPECT_THAT(std::vector(&order[4], &order[6]), UnorderedElementsAre("big2", "none2"));
}

TEST_F(Dispatch, AnotherPrioritysTasksDoNotDisturbTheTurns) {
  SubmitMany("a", 3, "fairness_key: 'a'");
  SubmitMany("b", 3, "fairness_key: 'b'");
  auto& worker = Connect("w");
  const char first = worker.held()[0][0];
  Submit("urgent", "options { priority: 1 }");
  worker.Succeed(worker.held()[0]);
  worker.Succeed("urgent");
  EXPECT_NE(worker.held()[0][0], first);
}

TEST_F(Dispatch, AWorkerGetsOnlyItsOwnQueues) {
  Submit("a", "queue: 'other'");
  EXPECT_THAT(Connect("w").held(), IsEmpty());
  EXPECT_THAT(Connect("v", {.queues = {"other"}}).held(), ElementsAre("a"));
}

TEST_F(Dispatch, FreeSlotsAreFilledBeforeAnyonePrefetches) {
  auto& eager = Connect("eager", {.prefetch = 100});
  auto& plain = Connect("plain", {.slots = 2});
  Request(R"(batches { tasks { queue: 'q' payload: '1' } tasks { queue: 'q' payload: '2' }
                       tasks { queue: 'q' payload: '3' } tasks { queue: 'q' payload: '4' } })");
  EXPECT_THAT(eager.held(), ElementsAre("1", "4"));
  EXPECT_THAT(plain.held(), ElementsAre("2", "3"));
}

TEST_F(Dispatch, IdleWorkersTakeTurns) {
  auto& first = Connect("first");
  auto& second = Connect("second");
  Submit("a");
  first.Succeed("a");
  Submit("b");
  EXPECT_THAT(second.held(), ElementsAre("b"));
}

TEST_F(Dispatch, PrefetchIsBoundedInBytesButAFreeSlotIsNot) {
  for (const char letter : {'a', 'b', 'c'}) Submit(std::string(5000, letter));
  EXPECT_THAT(Connect("w", {.slots = 2, .prefetch = 9, .prefetch_bytes = 100}).held(), SizeIs(2));
}

TEST_F(Dispatch, AnAtMostOnceTaskWaitsForAFreeSlotAndIsNotPassed) {
  Submit("a");
  Submit("once", "options { at_most_once: true }");
  Submit("b");
  auto& worker = Connect("w", {.prefetch = 10});
  EXPECT_THAT(worker.held(), ElementsAre("a"));
  worker.Succeed("a");
  EXPECT_THAT(worker.held(), ElementsAre("once", "b"));
}

TEST_F(Dispatch, SlowWorkDoesNotCrowdOutAWorkersOtherQueue) {
  for (const char* name : {"slow 1", "slow 2"}) Submit(name, "queue: 'slow'");
  for (const char* name : {"quick 1", "quick 2", "quick 3"}) Submit(name, "queue: 'quick'");
  auto& worker = Connect("w", {.queues = {"slow", "quick"}, .slots = 2});
  worker.Succeed("quick 1");
  worker.Succeed("quick 2");
  EXPECT_THAT(worker.held(), ElementsAre("slow 1", "quick 3"));
}

TEST_F(Dispatch, ALeaseCarriesWhatWasSubmittedEvenFromTheStore) {
  const std::string large(100'000, 'x');
  Submit(large, R"(headers { name: 'trace' value: 'abc' }
                   options { timeout { seconds: 3 } deadline { seconds: 60 } })");
  Submit("small");
  Sleep(20s);
  Restart();
  auto& worker = Connect("w", {.slots = 2});
  EXPECT_THAT(worker.held(), ElementsAre(large, "small"));
  const v1::Lease& lease = worker.lease(large);
  EXPECT_EQ(lease.task_id(), FormatTaskId(IdOf(large)));
  EXPECT_EQ(lease.headers(0).value(), "abc");
  EXPECT_EQ(FromProto(lease.timeout()), 3s);
  EXPECT_EQ(FromProto(lease.deadline()), 40s);
}

}  // namespace
}  // namespace tenure::broker
