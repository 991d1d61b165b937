#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>

#include "tests/harness/broker.h"
#include "tests/harness/process.h"

namespace tenure::sdk_test {
namespace {

class TenTasksTest : public testing::Test {
 protected:
  const harness::Broker broker_;
  const harness::Process example_{{harness::ProgramPath("example-ten-tasks")},
                                  {.environment = {"TENURE_BROKER=" + broker_.address()}}};
};

TEST_F(TenTasksTest, SummarizesOutcomesAndAttempts) {
  ASSERT_EQ(example_.Wait(), 0) << example_.err();
  EXPECT_EQ(example_.out(),
            "succeed      succeeded  attempts: succeeded\n"
            "fail-once    succeeded  attempts: failed succeeded\n"
            "time-out     failed     attempts: timed_out timed_out timed_out\n"
            "succeed      succeeded  attempts: succeeded\n"
            "always-fail  failed     attempts: failed failed failed\n"
            "succeed      succeeded  attempts: succeeded\n"
            "fail-once    succeeded  attempts: failed succeeded\n"
            "always-fail  failed     attempts: failed failed failed\n"
            "time-out     failed     attempts: timed_out timed_out timed_out\n"
            "succeed      succeeded  attempts: succeeded\n"
            "6 succeeded, 4 failed, 0 cancelled, in 20 attempts\n");
}

TEST_F(TenTasksTest, StopsCleanlyOnCtrlC) {
  example_.WaitForLine("starting time-out");
  example_.Signal(SIGINT);
  ASSERT_EQ(example_.Wait(), 0) << example_.err();
  EXPECT_THAT(example_.out(), testing::HasSubstr("time-out     cancelled"));
  EXPECT_THAT(example_.out(), testing::Not(testing::HasSubstr("running")));
}

}  // namespace
}  // namespace tenure::sdk_test
