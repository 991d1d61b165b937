#include "broker/testing/story.h"

namespace tenure::broker {
namespace {

class Sweeping : public Story {
 protected:
  void SetUp() override {
    broker_.options.retention.time = broker_.options.retention.event_time = 60s;
    Restart();
  }
};

TEST_F(Sweeping, RemovesEveryRowOfAnExpiredTask) {
  const std::string large(5000, 'x');
  Submit(large, "idempotency_key: 'k'");
  Submit("cancelled");
  Cancel("cancelled");
  auto& worker = Connect("w");
  worker.Fail(large, large);
  Sleep(2s);
  worker.Succeed(large, large);
  Sleep(59s);
  EXPECT_EQ(Get(large)->result(), large);
  Sleep(5s);
  EXPECT_EQ(Status(large), "gone");
  EXPECT_EQ(Status("cancelled"), "gone");
  for (const Table table :
       {Table::kIndex, Table::kTallies, Table::kObjects, Table::kSpecs, Table::kHistory,
        Table::kPayloads, Table::kOutputs, Table::kKeys, Table::kExpiry}) {
    EXPECT_EQ(CountRows(table), 0) << kTableNames[Raw(table)];
  }
}

TEST_F(Sweeping, TheLogGoesOnceItsEventsAreOld) {
  for (int i = 0; i < 100; ++i) {
    Submit("a");
    Sleep(2s);
  }
  EXPECT_LT(CountRows(Table::kLog), 70);
  Sleep(70s);
  EXPECT_LT(CountRows(Table::kLog), 20);  // Those that did the trimming.
  const CommitNumber at_rest = broker_.loop().context().pipeline.durable();
  Sleep(200s);
  EXPECT_EQ(broker_.loop().context().pipeline.durable(), at_rest);
}

TEST_F(Sweeping, KeepsDeadLettersAndUnfinishedTasksWhole) {
  Request(R"(batches {
    tasks { queue: 'q' payload: 'expires' }
    tasks { queue: 'q' payload: 'dead' headers { name: 'h' value: 'v' } }
    tasks { queue: 'q' payload: 'expires too' }
    tasks { queue: 'q' payload: 'unfinished' } })");
  auto& worker = Connect("w");
  worker.Succeed("expires");
  worker.Report("dead", "outcome: ATTEMPT_OUTCOME_FAILED error: 'why' never_retry: true");
  worker.Succeed("expires too");
  worker.Report("unfinished", "outcome: ATTEMPT_OUTCOME_FAILED retry_after { seconds: 100 }");
  Sleep(70s);
  Restart();
  EXPECT_EQ(Status("expires"), "gone");
  EXPECT_EQ(Status("expires too"), "gone");
  const v1::Task dead = Get("dead").value();
  EXPECT_EQ(dead.payload(), "dead");
  EXPECT_EQ(dead.error(), "why");
  EXPECT_EQ(dead.headers(0).value(), "v");
  EXPECT_EQ(dead.attempts(0).worker(), "w");
  Sleep(30s);
  worker.Succeed("unfinished");
  EXPECT_EQ(Status("unfinished"), "succeeded [failed, succeeded]");
}

TEST_F(Sweeping, WaitsForTheLeaseOfACancelledTask) {
  Submit("a");
  auto& worker = Connect("w");
  Cancel("a");
  Sleep(100s);
  EXPECT_EQ(Status("a"), "cancelled: cancel_requested [running]");
  worker.Report("a", "outcome: ATTEMPT_OUTCOME_STOPPED");
  Sleep(65s);
  EXPECT_EQ(Status("a"), "gone");
  EXPECT_EQ(CountRows(Table::kHistory), 0);
}

TEST_F(Sweeping, ACapInBytesRemovesTheOldestFirst) {
  broker_.options.retention.bytes = 25'000;
  Restart();
  auto& worker = Connect("w");
  for (const char* name : {"1", "2", "3", "4"}) {
    Submit(name);
    worker.Succeed(name, std::string(10'000, 'x'));
    Sleep(3s);
    Restart();
  }
  EXPECT_EQ(Status("1"), "gone");
  EXPECT_EQ(Status("2"), "gone");
  EXPECT_EQ(Status("3"), "succeeded [succeeded]");
  EXPECT_EQ(Status("4"), "succeeded [succeeded]");
}

}  // namespace
}  // namespace tenure::broker
