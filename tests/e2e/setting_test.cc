// The commands of `tenure` for queues, limits and schedules.
#include "tests/e2e/fixture.h"

namespace tenure::e2e {
namespace {

using SettingTest = EndToEnd;

TEST_F(SettingTest, ChangingOneSettingOfAQueueKeepsTheOthers) {
  const std::string show = " --json | jq -c '[.concurrency, .rate, .burst, .cap, .defaults]'";
  Output("tenure queue set q --concurrency 3 --rate 5/s --burst 7 --timeout 30s --priority 2");
  EXPECT_EQ(Output("tenure queue set q --rate 3/10s --cap 9 --attempts 2 --priority 0" + show),
            R"([3,"3/10s",7,9,{"timeout":"30s","attempts":2}])");
  EXPECT_EQ(Output("tenure queue set q --rate 0 --clear-defaults --delay 1s" + show),
            R"([3,null,null,9,{"delay":"1s"}])");
  EXPECT_THAT(Output("tenure queue show q"), ::testing::ContainsRegex("defaults +delay=1s"));
  EXPECT_THAT(Output("tenure queue list"), HasSubstr("\nq "));
  EXPECT_THAT(Shell("tenure queue set q --burst 2"), Fails(2, "needs a rate"));
  EXPECT_THAT(Shell("tenure queue set q --rate 5"), Fails(2, "5/s"));
  EXPECT_THAT(Shell("tenure queue set q --concurrency -1"), Fails(2, "whole number"));
}

TEST_F(SettingTest, KeyOfALimitFollowsItUntilItHasItsOwnSettings) {
  const std::string show =
      "tenure limit show host:a:80 --json | jq -c '[.key, .concurrency, .rate]'";
  Output("tenure limit set host --concurrency 2 --rate 100/m");
  EXPECT_EQ(Output(show), R"(["a:80",2,"100/m"])");
  Output("tenure limit set host:a:80 --concurrency 5");
  EXPECT_EQ(Output(show), R"(["a:80",5,"100/m"])");
  EXPECT_EQ(Lines(Output("tenure limit list")).size(), 3);
  Output("tenure limit delete host:a:80");
  EXPECT_EQ(Output(show), R"(["a:80",2,"100/m"])");

  Output("tenure limit delete host");
  for (const std::string verb : {"show", "pause", "resume", "delete"}) {
    EXPECT_THAT(Shell("tenure limit " + verb + " host"), Fails(4, "host"));
  }
}

TEST_F(SettingTest, ScheduleIsSetListedAndDeleted) {
  Output("tenure schedule set s q --cron '0 9 1 1 *' --zone Asia/Tokyo --timeout 5s");
  EXPECT_EQ(Output("tenure schedule list --json | jq -c '[.name, .next_time[4:], .options]'"),
            R"(["s","-01-01T00:00:00.000Z",{"timeout":"5s"}])");
  EXPECT_THAT(Shell("tenure schedule delete s; tenure schedule list --json"), Prints(""));
  EXPECT_THAT(Shell("tenure schedule delete s"), Fails(4, "no schedule"));
  EXPECT_THAT(Shell("tenure schedule set s q"), Fails(2, "--every"));
  EXPECT_THAT(Shell("tenure schedule set s q --cron '0 0 30 2 *'"), Fails(2, "never"));
}

TEST_F(SettingTest, ComingTicksNeedNoBroker) {
  broker_.Kill();
  // Berlin's clocks skip 02:30 on the 31st.
  EXPECT_THAT(Shell("tenure schedule next '30 2 * * *' --zone Europe/Berlin --count 3 "
                    "--from 2030-03-30T01:00:00+01:00"),
              Prints("2030-03-30T01:30:00Z\n2030-03-31T01:00:00Z\n2030-04-01T00:30:00Z\n"));
  EXPECT_THAT(Shell("tenure schedule next @daily --zone Mars/Olympus"), Fails(2, "Mars/Olympus"));
  EXPECT_THAT(Shell("tenure schedule next @daily --from today"), Fails(2, "is not a time"));
}

}  // namespace
}  // namespace tenure::e2e
