
#include "broker/testing/story.h"

namespace tenure::broker {
namespace {

class Inputs : public Story {
 protected:
  void SubmitFanIn() {
    Request(R"(batches {
      tasks { queue: 'q' payload: 'left' options { retry { max_attempts: 1 } } }
      tasks { queue: 'q' payload: 'right' }
      tasks { queue: 'q' payload: 'sum' after { batch_index: 1 } after { batch_index: 0 } }
      tasks { queue: 'q' payload: 'report' after { batch_index: 2 } } })");
  }
  std::string Id(const std::string& name) { return FormatTaskId(IdOf(name)); }
};

TEST_F(Inputs, AGraphRunsInOrderAndPassesResultsOnThroughARestart) {
  SubmitFanIn();
  auto& worker = Connect("w", {.slots = 9});
  const std::string large(5000, 'r');
  worker.Succeed("left", "l");
  Restart();
  EXPECT_EQ(Status("sum"), "waiting");
  worker.Succeed("right", large);
  const v1::Lease& lease = worker.lease("sum");
  EXPECT_EQ(lease.inputs(0).result(), large);
  EXPECT_EQ(lease.inputs(1).result(), "l");
  EXPECT_THAT(Get("sum")->after(), ElementsAre(Id("right"), Id("left")));
}

TEST_F(Inputs, AFailureEndsEveryDependentAndNamesTheInput) {
  SubmitFanIn();
  Connect("w", {.slots = 9}).Fail("left");
  EXPECT_EQ(Status("sum"), "failed: dependency_failed");
  EXPECT_EQ(Get("sum")->error(), "its input " + Id("left") + " failed");
  EXPECT_EQ(Get("report")->error(), "its input " + Id("sum") + " failed");
}

TEST_F(Inputs, SoDoesACancel) {
  SubmitFanIn();
  Cancel("right");
  EXPECT_EQ(Get("sum")->error(), "its input " + Id("right") + " was cancelled");
}

TEST_F(Inputs, SoDoesThePurgeOfOneThatSucceeded) {
  SubmitFanIn();
  Connect("w").Succeed("left");
  EXPECT_EQ(Change("PURGE", "task_ids: <left>"), 1);
  EXPECT_EQ(Get("sum")->error(), "its input " + Id("left") + " was purged");
}

TEST_F(Inputs, ATaskMayRunRegardless) {
  SubmitFanIn();
  Submit("cleanup", "after { task_id: <left> } after { task_id: <report> } run_regardless: true");
  auto& worker = Connect("w", {.slots = 9});
  worker.Fail("left", "why");
  EXPECT_EQ(worker.lease("cleanup").inputs(0).error(), "why");
  EXPECT_EQ(worker.lease("cleanup").inputs(1).reason(), v1::END_REASON_DEPENDENCY_FAILED);
}

TEST_F(Inputs, MayHaveEndedLongAgoButMustExist) {
  SubmitFanIn();
  auto& worker = Connect("w");
  worker.Fail("left");
  worker.Succeed("right", "r");
  Sleep(5s);
  Submit("good", "after { task_id: <right> } after { task_id: <right> }");
  Submit("bad", "after { task_id: <left> }");
  EXPECT_EQ(worker.lease("good").inputs(1).result(), "r");
  EXPECT_EQ(Status("bad"), "failed: dependency_failed");
  EXPECT_THAT(Refusal("after { task_id: 'aaaaaaaa1' }"), HasSubstr("no such task"));
  EXPECT_THAT(Refusal("after { batch_index: 0 }"), HasSubstr("an earlier place"));
}

TEST_F(Inputs, MayBeFoundByAnIdempotencyKey) {
  Submit("old", "idempotency_key: 'k'");
  auto& worker = Connect("w");
  worker.Succeed("old", "kept");
  Sleep(5s);
  Request(R"(batches { tasks { queue: 'q' payload: 'again' idempotency_key: 'k' }
                       tasks { queue: 'q' payload: 'next' after { batch_index: 0 } } })");
  EXPECT_EQ(worker.lease("next").inputs(0).result(), "kept");
}

TEST_F(Inputs, AreRetainedForAsLongAsTheyAreNeeded) {
  broker_.options.retention.time = 10s;
  Restart();
  Submit("input");
  Submit("late", "after { task_id: <input> } options { delay { seconds: 100 } }");
  auto& worker = Connect("w");
  worker.Succeed("input", "kept");
  Sleep(50s);
  Restart();
  Sleep(50s);
  EXPECT_EQ(worker.lease("late").inputs(0).result(), "kept");
  worker.Succeed("late");
  Sleep(15s);
  EXPECT_EQ(Status("input"), "gone");
}

TEST_F(Inputs, ThatWouldOverfillALeaseAreLeftToBeFetched) {
  SubmitFanIn();
  auto& worker = Connect("w");
  worker.Succeed("left", std::string(9 * kMiB, 'l'));
  worker.Succeed("right", std::string(9 * kMiB, 'r'));
  EXPECT_FALSE(worker.lease("sum").inputs(0).omitted());
  EXPECT_TRUE(worker.lease("sum").inputs(1).omitted());
}

TEST_F(Inputs, ARedriveRunsTheRestOfTheGraph) {
  SubmitFanIn();
  auto& worker = Connect("w");
  worker.Fail("left");
  worker.Succeed("right");
  Sleep(5s);
  EXPECT_EQ(Change("REDRIVE", "task_ids: <sum>"), 1);
  EXPECT_EQ(Status("sum"), "failed: dependency_failed");
  EXPECT_EQ(Change("REDRIVE", ""), 3);
  EXPECT_THAT(worker.RunAll(), ElementsAre("left", "sum", "report"));
}

TEST_F(Inputs, AChainOfAnyLengthFailsWithoutRecursion) {
  v1::SubmitBatchesRequest request;
  v1::Batch& batch = *request.add_batches();
  for (int i = 0; i < 50'000; ++i) {
    v1::NewTask& task = *batch.add_tasks();
    task.set_queue("q");
    task.set_payload(i == 0 ? "first" : "last");
    if (i > 0) task.add_after()->set_batch_index(i - 1);
  }
  Request(request);
  Cancel("first");
  EXPECT_EQ(Status("last"), "failed: dependency_failed");
}

TEST_F(Inputs, APurgeEndsARunningDependentToo) {
  SubmitFanIn();
  auto& worker = Connect("w");
  worker.Succeed("left");
  worker.Succeed("right");
  EXPECT_EQ(Change("PURGE", "task_ids: <left>"), 1);
  EXPECT_EQ(worker.stop("sum"), v1::STOP_REASON_CANCELLED);
  worker.Fail("sum");
  EXPECT_EQ(Status("sum"), "failed: dependency_failed [stopped]");
  EXPECT_THAT(Get("sum")->error(), HasSubstr("was purged"));
}

TEST_F(Inputs, CancellingAWholeGraphLeavesNoDeadLetter) {
  SubmitFanIn();
  EXPECT_EQ(Change("CANCEL", ""), 4);
  EXPECT_EQ(Status("report"), "cancelled: cancel_requested");
}

}  // namespace
}  // namespace tenure::broker
