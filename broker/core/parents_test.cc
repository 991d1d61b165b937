
#include "broker/testing/story.h"

namespace tenure::broker {
namespace {

class Children : public Story {
 protected:
  v1::SubmitBatchesResponse Spawn(const std::string& parent, const std::string& child,
                                  const std::string& text = "") {
    return Request("batches { " + ParentText(worker_, parent) + " tasks { queue: 'q' payload: '" +
                   child + "' " + text + " } }")
        ->value()
        .value();
  }

  ScriptedWorker& worker_ = Connect("w", {.slots = 99});
};

TEST_F(Children, ACancelReachesEveryDescendantThroughARestart) {
  Submit("parent");
  Spawn("parent", "child");
  Spawn("child", "grandchild");
  Spawn("child", "queued", "options { delay { seconds: 60 } }");
  worker_.Succeed("child");
  Restart();
  Cancel("parent");
  EXPECT_EQ(worker_.stop("grandchild"), v1::STOP_REASON_CANCELLED);
  EXPECT_EQ(Status("queued"), "cancelled: parent_ended");
  EXPECT_EQ(Status("child"), "succeeded [succeeded]");
}

TEST_F(Children, GoOnOnlyIfTheirAttemptSucceeds) {
  Submit("parent", "options { retry { initial_wait {} } }");
  Spawn("parent", "first");
  const std::string old_attempt = ParentText(worker_, "parent");
  worker_.Fail("parent");
  EXPECT_EQ(Status("first"), "cancelled: parent_ended [running]");
  const auto late = Request("batches { " + old_attempt + " tasks { queue: 'q' } }");
  EXPECT_THAT(late->value()->refusals(0).message(), HasSubstr("is over"));
  Spawn("parent", "second");
  worker_.Succeed("parent");
  EXPECT_EQ(worker_.stop("second"), std::nullopt);
  worker_.RunAll();
  EXPECT_EQ(CountRows(Table::kGroups), 0);
}

TEST_F(Children, InheritTheDeadlineAndHoldTheGroupOpen) {
  ASSERT_TRUE(TENURE_CALL(CreateGroup, "name: 'g'").ok());
  Submit("parent", "group: 'g' options { deadline { seconds: 30 } }");
  ASSERT_TRUE(TENURE_CALL(SealGroup, "name: 'g'").ok());
  ASSERT_TRUE(TENURE_CALL(CreateGroup, "name: 'mine' " + ParentText(worker_, "parent")).ok());
  Spawn("parent", "child", "group: 'mine'");
  EXPECT_EQ(FromProto(worker_.lease("child").deadline()), 30s);
  worker_.Succeed("parent");
  EXPECT_FALSE(TENURE_CALL(GetGroup, "name: 'g'")->group().complete());
  EXPECT_THAT(TENURE_CALL(ListTasks, "filter { group: 'g' }")->tasks(), SizeIs(2));
  ASSERT_TRUE(TENURE_CALL(CancelGroup, "name: 'g'").ok());
  EXPECT_EQ(Status("child"), "cancelled: group_cancelled [running]");
}

TEST_F(Children, AreMarkedIfTheyNeedWhatARunningAncestorHolds) {
  ASSERT_TRUE(TENURE_CALL(UpdateLimit, "name { name: 'db' } settings { concurrency: 5 }").ok());
  Submit("parent", "mailbox: 'm' options { limits { name: 'db' key: 'k' } }");
  EXPECT_THAT(Spawn("parent", "child", "options { limits { name: 'db' key: 'other' } }")
                  .blocked_by_ancestor(),
              IsEmpty());
  EXPECT_THAT(Spawn("child", "a", "mailbox: 'm'").blocked_by_ancestor(), ElementsAre(0));
  EXPECT_THAT(
      Spawn("child", "b", "options { limits { name: 'db' key: 'k' } }").blocked_by_ancestor(),
      ElementsAre(0));
}

TEST_F(Children, NestOnlySoDeep) {
  Submit("0");
  for (size_t depth = 0; depth < kMaxGroupDepth; ++depth)
    Spawn(std::to_string(depth), std::to_string(depth + 1));
  EXPECT_THAT(Spawn("64", "65").refusals(0).message(), HasSubstr("at most 64 deep"));
}

TEST_F(Children, StayUnderTheirParentWhenRedriven) {
  ASSERT_TRUE(TENURE_CALL(CreateGroup, "name: 'g'").ok());
  Submit("parent", "group: 'g'");
  Spawn("parent", "child", "options { retry { max_attempts: 1 } }");
  worker_.Fail("child");
  EXPECT_EQ(Change("REDRIVE", ""), 1);
  EXPECT_EQ(TENURE_CALL(GetGroup, "name: 'g'")->group().counts().failed(), 0);
  Cancel("parent");
  EXPECT_EQ(Status("child"), "cancelled: parent_ended [failed, running]");
}

}  // namespace
}  // namespace tenure::broker
