
#include "broker/testing/story.h"

namespace tenure::broker {
namespace {

class Groups : public Story {
 protected:
  void SetUp() override {
    ASSERT_TRUE(TENURE_CALL(CreateGroup, "name: 'outer' deadline { seconds: 100 }").ok());
    ASSERT_TRUE(TENURE_CALL(CreateGroup, "name: 'inner' parent_group: 'outer'").ok());
  }

  v1::Group Show(const std::string& name) {
    return TENURE_CALL(GetGroup, "name: '" + name + "'").value().group();
  }
  void Seal(const std::string& name) {
    ASSERT_TRUE(TENURE_CALL(SealGroup, "name: '" + name + "'").ok());
  }

  std::vector<std::string> Members(const std::string& text) {
    const auto response = TENURE_CALL(ListMembers, "name: 'inner' " + text);
    std::vector<std::string> names;
    for (const std::string& id : response->task_ids()) names.push_back(NameOf(id));
    return names;
  }
};

TEST_F(Groups, AreCompleteOnceSealedWithEverythingBelowEnded) {
  Submit("own", "group: 'outer'");
  SubmitMany("t", 3, "group: 'inner' options { retry { max_attempts: 1 } }");
  auto& worker = Connect("w", {.slots = 9});
  Seal("outer");
  worker.Succeed("own");
  worker.Succeed("t1");
  worker.Fail("t2");
  Cancel("t3");
  Restart();
  EXPECT_EQ(Show("outer").counts().ShortDebugString(),
            "total: 4 succeeded: 2 failed: 1 cancelled: 1");
  const auto waited = TENURE_START(GetGroup, "name: 'outer' wait { seconds: 60 }");
  EXPECT_EQ(*waited, std::nullopt);
  EXPECT_THAT(Refusal("group: 'outer'"), HasSubstr("is sealed"));
  Seal("inner");
  EXPECT_TRUE(waited->value()->group().complete());
}

TEST_F(Groups, CreatingOneAgainFindsIt) {
  EXPECT_FALSE(TENURE_CALL(CreateGroup, "name: 'inner' parent_group: 'outer'")->created());
  EXPECT_THAT(TENURE_CALL(CreateGroup, "name: 'inner'").status().ToString(),
              HasSubstr("another parent"));
  EXPECT_THAT(Refusal("group: 'typo'"), HasSubstr("doesn't exist"));
}

TEST_F(Groups, AWaitForProgressEndsWhenTheCountsMove) {
  Submit("t", "group: 'inner'");
  const auto waited =
      TENURE_START(GetGroup, "name: 'outer' wait { seconds: 60 } seen { total: 1 }");
  EXPECT_EQ(*waited, std::nullopt);
  Connect("w").Succeed("t");
  EXPECT_EQ(waited->value()->group().counts().succeeded(), 1);
}

TEST_F(Groups, TheEarliestDeadlineOnTheWayToTheRootHolds) {
  Sleep(40s);
  Submit("running", "group: 'inner' options { deadline { seconds: 500 } }");
  Submit("queued", "group: 'inner'");
  auto& worker = Connect("w");
  EXPECT_EQ(FromProto(worker.lease("running").deadline()), 60s);
  Sleep(60s);
  EXPECT_EQ(worker.stop("running"), v1::STOP_REASON_DEADLINE);
  EXPECT_EQ(Status("queued"), "failed: deadline_exceeded");
  EXPECT_TRUE(Show("outer").complete());
}

TEST_F(Groups, ACancelSignalsRunningMembersInItsOwnCommitAndSurvivesARestart) {
  SubmitMany("t", 10'000, "group: 'inner'");
  Submit("running", "group: 'inner' options { priority: 1 }");
  Submit("bystander");
  auto& worker = Connect("w");
  broker_.hold_commits = true;
  TENURE_START(CancelGroup, "name: 'outer'");
  broker_.FinishOneCommit();
  EXPECT_EQ(worker.stop("running"), v1::STOP_REASON_CANCELLED);
  Restart();
  EXPECT_THAT(worker.RunAll(), ElementsAre("running", "bystander"));
  EXPECT_EQ(Status("t10000"), "cancelled: group_cancelled");
  EXPECT_EQ(Show("outer").counts().cancelled(), 10'001);
  EXPECT_TRUE(Show("outer").complete());
}

TEST_F(Groups, MembersAreListedInSubmitAndInCompletionOrder) {
  SubmitMany("t", 3, "group: 'inner'");
  Submit("t4", "group: 'inner'");
  auto& worker = Connect("w", {.slots = 9});
  worker.Succeed("t3");
  Restart();
  worker.Succeed("t1");
  EXPECT_THAT(Members(""), ElementsAre("t1", "t2", "t3", "t4"));
  EXPECT_THAT(Members("start: 1 limit: 1"), ElementsAre("t2"));
  EXPECT_THAT(Members("start: 2"), ElementsAre("t3", "t4"));
  EXPECT_THAT(Members("order: MEMBER_ORDER_COMPLETION"), ElementsAre("t3", "t1"));
  const auto next =
      TENURE_START(ListMembers, "name: 'inner' order: 2 start: 2 wait { seconds: 9 }");
  worker.Succeed("t4");
  EXPECT_EQ(NameOf(next->value()->task_ids(0)), "t4");
}

TEST_F(Groups, KeepTheirTasksUntilCompleteAndThenLeaveNothing) {
  broker_.options.retention.time = 10s;
  Restart();
  Submit("t", "group: 'inner'");
  Connect("w").Succeed("t");
  Sleep(50s);
  EXPECT_EQ(Status("t"), "succeeded [succeeded]");
  Seal("inner");
  Sleep(45s);
  EXPECT_EQ(Status("t"), "gone");
  Sleep(25s);
  Restart();
  EXPECT_THAT(TENURE_CALL(ListGroups, "")->groups(), SizeIs(1));
  EXPECT_EQ(Show("outer").counts().succeeded(), 1);
  Sleep(60s);
  EXPECT_EQ(CountRows(Table::kGroups) + CountRows(Table::kMembers) + CountRows(Table::kExpiry), 0);
}

TEST_F(Groups, ARedriveReopensTheGroup) {
  Submit("t", "group: 'inner' options { retry { max_attempts: 1 } }");
  Seal("inner");
  Seal("outer");
  auto& worker = Connect("w");
  worker.Fail("t");
  EXPECT_EQ(Change("REDRIVE", "group: 'outer'"), 1);
  EXPECT_FALSE(Show("outer").complete());
  worker.Succeed("t");
  EXPECT_EQ(Show("outer").counts().ShortDebugString(), "total: 1 succeeded: 1");
  EXPECT_TRUE(Show("outer").complete());
}

TEST_F(Groups, FollowUpsCommitWithTheOutcomeAndJoinEvenASealedGroup) {
  Submit("seen", "queue: 'other' idempotency_key: 'seen'");
  Submit("first", "group: 'inner'");
  Seal("inner");
  Restart();
  auto& worker = Connect("w");
  worker.Report("first", WithIds(R"(outcome: ATTEMPT_OUTCOME_SUCCEEDED result: 'r'
    follow_ups { queue: 'q' payload: 'second' after { task_id: <first> } }
    follow_ups { queue: 'other' idempotency_key: 'seen' })"));
  EXPECT_EQ(worker.lease("second").group(), "inner");
  EXPECT_EQ(worker.lease("second").inputs(0).result(), "r");
  EXPECT_FALSE(Show("inner").complete());
  worker.Succeed("second");
  EXPECT_EQ(Show("inner").counts().ShortDebugString(), "total: 2 succeeded: 2");
}

TEST_F(Groups, ACancelGoesInSlicesEvenDownAMailboxAndFreesKeysAtOnce) {
  SubmitMany("t", 10'000, "group: 'inner' mailbox: 'm'");
  Submit("keyed", "group: 'inner' idempotency_key: 'k'");
  broker_.hold_commits = true;
  TENURE_START(CancelGroup, "name: 'inner'");
  const auto again = Request("batches { tasks { queue: 'q' idempotency_key: 'k' } }");
  EXPECT_LT(broker_.loop().context().engine.groups().Find("inner")->counts.cancelled(), 3000);
  broker_.hold_commits = false;
  broker_.Settle();
  EXPECT_THAT(again->value()->existing(), IsEmpty());
  EXPECT_EQ(Show("inner").counts().cancelled(), 10'001);
}

TEST_F(Groups, AKeyFindsItsTaskEvenOnceTheGroupIsSealed) {
  Submit("a", "group: 'inner' idempotency_key: 'k'");
  Seal("inner");
  EXPECT_FALSE(Submit("a", "group: 'inner' idempotency_key: 'k'"));
}

}  // namespace
}  // namespace tenure::broker
