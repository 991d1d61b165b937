
#include "broker/testing/story.h"

namespace tenure::broker {
namespace {

using Mailboxes = Story;

TEST_F(Mailboxes, RunOneTaskAtATimeInOrderAndKeysInParallel) {
  Submit("a1", "mailbox: 'a'");
  Submit("a2", "mailbox: 'a' queue: 'other' options { priority: 9 }");
  Submit("a3", "mailbox: 'a'");
  Submit("b1", "mailbox: 'b'");
  auto& worker = Connect("w", {.queues = {"q", "other"}, .slots = 9});
  EXPECT_THAT(worker.held(), ElementsAre("a1", "b1"));
  EXPECT_EQ(Status("a2"), "waiting");
  EXPECT_THAT(worker.RunAll(), ElementsAre("a1", "b1", "a2", "a3"));
}

TEST_F(Mailboxes, ARetryKeepsItsPlaceThroughARestart) {
  SubmitMany("m", 2, "mailbox: 'm'");
  auto& worker = Connect("w", {.slots = 9});
  worker.Fail("m1");
  Restart();
  EXPECT_THAT(worker.held(), IsEmpty());
  Sleep(2s);
  EXPECT_THAT(worker.RunAll(), ElementsAre("m1", "m2"));
}

TEST_F(Mailboxes, TheNextWaitsUntilACancelledHandlerHasStopped) {
  SubmitMany("m", 3, "mailbox: 'm'");
  auto& worker = Connect("w", {.slots = 9});
  Cancel("m1");
  Cancel("m2");
  EXPECT_THAT(worker.held(), ElementsAre("m1"));
  worker.Report("m1", "outcome: ATTEMPT_OUTCOME_SUCCEEDED mailbox_state: 'too late'");
  EXPECT_EQ(worker.lease("m3").mailbox_state(), "");
}

TEST_F(Mailboxes, OnlyTheCurrentLeasesSuccessChangesTheState) {
  SubmitMany("m", 3, "mailbox: 'm'");
  auto& stale = Connect("stale");
  stale.Report("m1", "outcome: ATTEMPT_OUTCOME_SUCCEEDED mailbox_state: '1'");
  EXPECT_EQ(stale.lease("m2").mailbox_state(), "1");
  stale.frozen = true;
  Sleep(11s);
  Restart();
  auto& worker = Connect("w");
  stale.Connect();
  stale.Report("m2", "outcome: ATTEMPT_OUTCOME_SUCCEEDED mailbox_state: 'stale'");
  worker.Report("m2", "outcome: ATTEMPT_OUTCOME_FAILED retry_after {} mailbox_state: 'failed'");
  stale.Disconnect();
  EXPECT_EQ(worker.lease("m2").mailbox_state(), "1");
  worker.Succeed("m2");
  EXPECT_EQ(worker.lease("m3").mailbox_state(), "1");
  const auto mailbox = TENURE_CALL(GetMailbox, "mailbox: 'm'");
  EXPECT_EQ(mailbox->state(), "1");
  EXPECT_EQ(NameOf(mailbox->head_task_id()), "m3");
  worker.Report("m3", "outcome: ATTEMPT_OUTCOME_SUCCEEDED mailbox_state: ''");
  EXPECT_EQ(CountRows(Table::kMailboxes), 0);
}

TEST_F(Mailboxes, ARefusedFollowUpLeavesTheStateAsItWas) {
  Submit("a", "mailbox: 'm'");
  Connect("w").Report("a", R"(outcome: ATTEMPT_OUTCOME_SUCCEEDED mailbox_state: 'new'
                              follow_ups { queue: 'q' } follow_ups { queue: 'q' group: 'unknown' })");
  EXPECT_EQ(Status("a"), "failed: permanent_error [failed]");
  EXPECT_THAT(Get("a")->error(), HasSubstr("a follow-up was refused: group \"unknown\""));
  EXPECT_EQ(TENURE_CALL(GetMailbox, "mailbox: 'm'")->state(), "");
  EXPECT_THAT(TENURE_CALL(ListTasks, "")->tasks(), SizeIs(1));
}

TEST_F(Mailboxes, ARedrivenTaskWaitsForTheOneThatIsRunning) {
  SubmitMany("m", 3, "mailbox: 'm' options { retry { max_attempts: 1 } }");
  auto& worker = Connect("w", {.slots = 9});
  worker.Fail("m1");
  EXPECT_EQ(Change("REDRIVE", ""), 1);
  Restart();
  EXPECT_THAT(worker.held(), ElementsAre("m2"));
  EXPECT_THAT(worker.RunAll(), ElementsAre("m2", "m1", "m3"));
}

}  // namespace
}  // namespace tenure::broker
