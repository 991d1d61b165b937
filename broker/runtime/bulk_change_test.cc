
#include "broker/testing/story.h"

namespace tenure::broker {
namespace {

class Operating : public Story {
 protected:
  // Six tasks in queue q, in every state, and a dead letter in another.
  void SetUp() override {
    Submit("other", "queue: 'other' options { deadline { seconds: 1 } }");
    Submit("succeeded", "idempotency_key: 's'");
    Submit("failed",
           "idempotency_key: 'f' options { retry { max_attempts: 1 } deadline { seconds: 50 } }");
    Submit("running");
    Submit("ready");
    Submit("waiting", "options { delay { seconds: 999 } }");
    Submit("cancelled");
    worker_.Succeed("succeeded");
    Sleep(3s);
    worker_.Fail("failed", "why");
    Cancel("cancelled");
  }

  std::vector<std::string> List(const std::string& filter, int limit = 2) {
    std::vector<std::string> names;
    std::string cursor;
    do {
      const auto page =
          TENURE_CALL(ListTasks, "filter {" + filter + "} limit: " + std::to_string(limit) +
                                     " cursor: '" + cursor + "'")
              .value();
      for (const v1::Task& task : page.tasks()) names.push_back(NameOf(task.id()));
      cursor = page.cursor();
    } while (!cursor.empty());
    return names;
  }

  std::string Figures() {
    v1::Queue queue = TENURE_CALL(ListQueues, "name: 'q'")->queues(0);
    queue.clear_name();
    queue.clear_settings();
    return queue.ShortDebugString();
  }

  ScriptedWorker& worker_ = Connect("w");
};

TEST_F(Operating, TasksInEveryStateAreListedWhetherSavedOrNot) {
  for (int round = 0; round < 2; ++round) {
    EXPECT_THAT(List("queue: 'q'"),
                ElementsAre("succeeded", "failed", "running", "ready", "waiting", "cancelled"));
    EXPECT_THAT(List("states: TASK_STATE_FAILED"), ElementsAre("other", "failed"));
    EXPECT_THAT(List("reason: END_REASON_DEADLINE_EXCEEDED"), ElementsAre("other"));
    EXPECT_THAT(List("states: TASK_STATE_READY states: TASK_STATE_CANCELLED"),
                ElementsAre("ready", "cancelled"));
    EXPECT_THAT(List("task_ids: <waiting> task_ids: 'junk' task_ids: <other>"),
                ElementsAre("other", "waiting"));
    EXPECT_EQ(Figures(),
              "waiting: 1 ready: 1 running: 1 succeeded: 1 failed: 1 cancelled: 1 workers: 1");
    Sleep(3s);
    Restart();
  }
  EXPECT_EQ(NameOf(TENURE_CALL(ListWorkers, "")->workers(0).task_ids(0)), "running");
}

TEST_F(Operating, ARedriveKeepsTheIdHistoryKeyAndPlaceWithAFreshDeadline) {
  Sleep(60s);
  EXPECT_EQ(Change("REDRIVE", "queue: 'q'"), 1);
  EXPECT_EQ(Change("REDRIVE", "queue: 'q'"), 0);
  Restart();
  EXPECT_EQ(Figures(), "waiting: 1 ready: 2 running: 1 succeeded: 1 cancelled: 1 workers: 1");
  EXPECT_THAT(List("states: TASK_STATE_FAILED"), ElementsAre("other"));
  EXPECT_FALSE(Submit("failed", "idempotency_key: 'f'"));
  worker_.Succeed("running");
  EXPECT_EQ(worker_.lease("failed").attempt(), 2);
  EXPECT_EQ(FromProto(worker_.lease("failed").deadline()), 50s);
  worker_.Succeed("failed");
  EXPECT_EQ(Status("failed"), "succeeded [failed, succeeded]");
}

TEST_F(Operating, ACancelByFilterTouchesOnlyUnfinishedMatches) {
  EXPECT_EQ(Change("CANCEL", "states: TASK_STATE_WAITING states: TASK_STATE_FAILED"), 1);
  EXPECT_THAT(List("states: TASK_STATE_CANCELLED"), ElementsAre("waiting", "cancelled"));
}

TEST_F(Operating, APurgeRemovesTasksAndFreesTheirKeys) {
  EXPECT_EQ(Change("PURGE", "states: TASK_STATE_READY"), 1);
  EXPECT_EQ(Status("ready"), "gone");
  EXPECT_EQ(Change("PURGE", "queue: 'q'"), 4);
  Restart();
  EXPECT_THAT(List(""), ElementsAre("other", "running"));
  EXPECT_EQ(Status("running"), "cancelled: cancel_requested [running]");
  EXPECT_EQ(Figures(), "workers: 1");
  EXPECT_EQ(CountRows(Table::kKeys), 0);
}

TEST_F(Operating, ThousandsOfDeadLettersAreAllListedRedrivenAndPurged) {
  constexpr int kTasks = 10'000;
  SubmitMany("t", kTasks, "queue: 'outage' options { start_within { seconds: 1 } }");
  Sleep(2s);
  EXPECT_THAT(List("queue: 'outage' states: TASK_STATE_FAILED", 1000), SizeIs(kTasks));
  const auto first =
      TENURE_START(ChangeTasks, "filter { queue: 'outage' } action: TASK_ACTION_REDRIVE");
  EXPECT_EQ(first->value()->count(), kTasks);
  EXPECT_EQ(TENURE_CALL(ListQueues, "name: 'outage'")->queues(0).ready(), kTasks);
  EXPECT_EQ(Change("PURGE", "queue: 'outage'"), kTasks);
  EXPECT_THAT(List("queue: 'outage'"), IsEmpty());
  EXPECT_EQ(CountRows(Table::kHistory), 1);
}

}  // namespace
}  // namespace tenure::broker
