
#include "broker/testing/story.h"

namespace tenure::broker {
namespace {

class Schedules : public Story {
 protected:
  absl::Status Set(const std::string& text) {
    return TENURE_CALL(SetSchedule,
                       "schedule { name: 's' task { queue: 'q' payload: 'tick' } " + text + " }")
        .status();
  }

  // The ticks of the tasks that the worker can run now.
  std::vector<std::string> Ticks() {
    std::vector<std::string> ticks;
    for (; !worker_.held().empty(); worker_.Succeed("tick")) {
      ticks.push_back(worker_.lease("tick").headers(1).value().substr(11));
    }
    return ticks;
  }

  ScriptedWorker& worker_ = Connect("w");
};

TEST_F(Schedules, ACronLineFiresInItsZoneOnceThroughRestartsAndClockSteps) {
  ASSERT_TRUE(Set("cron: '1 1 * * *' zone: 'Europe/Berlin'").ok());
  Sleep(59s);
  Restart();
  EXPECT_THAT(Ticks(), IsEmpty());
  Sleep(1s);
  EXPECT_THAT(Ticks(), ElementsAre("00:01:00Z"));
  broker_.StepWallClock(-30s);
  Restart();
  ASSERT_TRUE(Set("cron: '1 1 * * *' zone: 'Europe/Berlin'").ok());
  Sleep(60s);
  EXPECT_THAT(Ticks(), IsEmpty());
}

TEST_F(Schedules, ATickIsSkippedWhileTheLastRunIsUnfinished) {
  ASSERT_TRUE(Set("interval { seconds: 10 }").ok());
  Sleep(35s);
  EXPECT_THAT(TENURE_CALL(ListSchedules, "")->schedules(0).last_skip(), HasSubstr("unfinished"));
  EXPECT_THAT(Ticks(), ElementsAre("00:00:10Z"));
  ASSERT_TRUE(Set("interval { seconds: 10 } allow_overlap: true").ok());
  Sleep(20s);
  EXPECT_THAT(Ticks(), ElementsAre("00:00:40Z", "00:00:50Z"));
}

TEST_F(Schedules, MissedTicksFireOnceOrNotAtAll) {
  ASSERT_TRUE(Set("interval { seconds: 10 } allow_overlap: true").ok());
  broker_.StepWallClock(1h + 5s);
  Restart();
  Sleep(5s);
  EXPECT_THAT(Ticks(), ElementsAre("00:00:10Z", "01:00:10Z"));
  ASSERT_TRUE(Set("interval { seconds: 10 } skip_missed: true").ok());
  broker_.StepWallClock(1h + 5s);
  Restart();
  EXPECT_THAT(Ticks(), IsEmpty());
}

TEST_F(Schedules, ADeletedOneStaysDeletedAndAnImpossibleOneIsRefused) {
  ASSERT_TRUE(Set("interval { seconds: 1 }").ok());
  EXPECT_TRUE(TENURE_CALL(DeleteSchedule, "name: 's'")->deleted());
  Restart();
  Sleep(5s);
  EXPECT_THAT(Ticks(), IsEmpty());
  EXPECT_EQ(Set("cron: '0 0 30 2 *'").code(), absl::StatusCode::kInvalidArgument);
}

}  // namespace
}  // namespace tenure::broker
