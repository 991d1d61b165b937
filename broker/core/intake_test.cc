#include <absl/strings/str_cat.h>

#include "broker/testing/story.h"

namespace tenure::broker {
namespace {

class Submitting : public Story {
 protected:
  absl::StatusOr<v1::SubmitBatchesResponse> Send(int sequence, int answered_below = 0) {
    return Request(absl::StrCat("request_id { producer: 7 sequence: ", sequence,
                                " answered_below: ", answered_below,
                                " } batches { tasks { queue: 'q' payload: 't", sequence, "' } }"))
        ->value();
  }
};

TEST_F(Submitting, ABadBatchIsRefusedWholeAndHarmsNoOther) {
  const auto answer = Request(R"(
    batches { tasks { queue: 'q' payload: 'before' } }
    batches { tasks { queue: 'q' payload: 'partner' } tasks { queue: 'no spaces' } }
    batches { tasks { queue: 'q' payload: 'after' } })");
  const v1::SubmitBatchesResponse response = answer->value().value();
  ASSERT_THAT(response.refusals(), SizeIs(1));
  EXPECT_EQ(response.refusals(0).first_batch(), 1);
  EXPECT_THAT(response.refusals(0).message(), HasSubstr("task 2 of the batch: queue name"));
  EXPECT_EQ(response.task_ids(1), "");
  EXPECT_EQ(Get("after")->payload(), "after");
  EXPECT_THAT(Connect("w").RunAll(), ElementsAre("before", "after"));
}

TEST_F(Submitting, NeighboursThatDifferInOneFieldKeepTheirOwn) {
  ASSERT_TRUE(TENURE_CALL(CreateGroup, "name: 'g'").ok());
  Submit("input");
  for (const std::string field :
       {"options { priority: 1 }", "headers { name: 'h' }", "idempotency_key: 'k'", "group: 'g'",
        "after { task_id: <input> }", "run_regardless: true", "mailbox: 'm'",
        "fairness_key: 'f'"}) {
    Request("batches { tasks { queue: 'q' payload: 'a' } tasks { queue: 'q' payload: 'b' " + field +
            " } tasks { queue: 'q' payload: 'c' } }");
    const auto form = [&](const std::string& name) {
      v1::Task task = Get(name).value();
      task.clear_id();
      task.clear_payload();
      task.clear_state();
      return task.DebugString();
    };
    EXPECT_NE(form("a"), form("b")) << field;
    EXPECT_EQ(form("a"), form("c")) << field;
  }
}

TEST_F(Submitting, AResendGetsTheSameAnswerFromTheLogAndFromACheckpoint) {
  const std::string id = Send(1)->task_ids(0);
  EXPECT_EQ(Send(1)->task_ids(0), id);
  Restart();
  EXPECT_EQ(Send(1)->task_ids(0), id);
  Sleep(5s);
  Restart();
  EXPECT_EQ(Send(1)->task_ids(0), id);
  EXPECT_THAT(Connect("w").RunAll(), ElementsAre("t1"));
}

TEST_F(Submitting, AResendFromBeforeTheWindowIsAnErrorAndNoSecondTask) {
  for (int sequence = 1; sequence <= 65; ++sequence) ASSERT_TRUE(Send(sequence).ok());
  EXPECT_EQ(Send(1).status().code(), absl::StatusCode::kFailedPrecondition);
  EXPECT_TRUE(Send(2).ok());
  ASSERT_TRUE(Send(66, /*answered_below=*/66).ok());
  EXPECT_EQ(Send(65).status().code(), absl::StatusCode::kFailedPrecondition);
  EXPECT_THAT(Connect("w").RunAll(), SizeIs(66));
}

TEST_F(Submitting, AnIdleProducerIsForgotten) {
  ASSERT_TRUE(Send(1).ok());
  Cancel("t1");
  Sleep(9min);
  EXPECT_EQ(CountRows(Table::kObjects), 1);
  Sleep(2min);
  EXPECT_EQ(CountRows(Table::kObjects), 0);
  EXPECT_EQ(broker_.loop().context().state.MemoryBytes(), 0);
}

TEST_F(Submitting, AKeyNamesItsTaskWithinItsQueueWhileThatIsRetained) {
  EXPECT_TRUE(Submit("first", "idempotency_key: 'k'"));
  EXPECT_TRUE(Submit("elsewhere", "idempotency_key: 'k' queue: 'other'"));
  Connect("w").Succeed("first");
  Restart();
  EXPECT_FALSE(Submit("again", "idempotency_key: 'k'"));
  EXPECT_EQ(IdOf("again"), IdOf("first"));
  broker_.StepWallClock(25h);
  Sleep(3s);
  broker_.StepWallClock(25h);
  Sleep(3s);
  EXPECT_TRUE(Submit("next day", "idempotency_key: 'k'"));
}

TEST_F(Submitting, CancellingFreesAKeyAndSweepingLeavesItsNextHolderAlone) {
  Submit("cancelled", "idempotency_key: 'k'");
  Restart();
  Cancel("cancelled");
  EXPECT_TRUE(Submit("second", "idempotency_key: 'k'"));
  Sleep(3s);
  broker_.StepWallClock(25h);
  Sleep(3s);
  EXPECT_EQ(Status("cancelled"), "gone");
  EXPECT_FALSE(Submit("third", "idempotency_key: 'k'"));
}

TEST_F(Submitting, ARaceForAKeyMakesOneTask) {
  const std::string twice = R"(batches {
    tasks { queue: 'q' payload: 'a' idempotency_key: 'k' }
    tasks { queue: 'q' payload: 'a' idempotency_key: 'k' } })";
  broker_.hold_commits = true;
  const auto first = Request(twice);
  const auto second = Request(twice);
  broker_.hold_commits = false;
  broker_.Settle();
  EXPECT_THAT(first->value()->existing(), ElementsAre(1));
  EXPECT_THAT(second->value()->existing(), ElementsAre(0, 1));
  EXPECT_THAT(Connect("w").RunAll(), SizeIs(1));
}

TEST_F(Submitting, ATaskDoesNotPassOneThatWaitsForItsKey) {
  broker_.hold_reads = true;
  Request("batches { tasks { queue: 'q' payload: 'keyed' idempotency_key: 'k' } }");
  Request("batches { tasks { queue: 'q' payload: 'plain' } }");
  broker_.hold_reads = false;
  EXPECT_THAT(Connect("w").RunAll(), ElementsAre("keyed", "plain"));
}

TEST(TaskIds, RoundTripInEitherCaseAndRefuseAllElse) {
  for (const TaskId id :
       {TaskId{}, TaskId{Incarnation{(1ULL << 40) - 1}, TaskNumber{1ULL << 59}}}) {
    EXPECT_EQ(ParseTaskId(FormatTaskId(id)), id);
  }
  EXPECT_EQ(ParseTaskId("ABCDEFGH1V"), ParseTaskId("abcdefgh1v"));
  for (const char* text : {"", "abcdefgh", "abcdefgh01", "abcdefghz", "-bcdefgh1", "abcdefgh 1",
                           "abcdefgh1111111111111"}) {
    EXPECT_EQ(ParseTaskId(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace tenure::broker
