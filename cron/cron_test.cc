#include "cron/cron.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/time/time.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace tenure {
namespace {

using std::chrono::sys_seconds;
using ::testing::HasSubstr;

sys_seconds SysSeconds(absl::Time time) {
  return sys_seconds(std::chrono::seconds(absl::ToUnixSeconds(time)));
}

absl::Time NextTick(const Cron& cron, absl::Time time) {
  const std::optional<sys_seconds> next = cron.NextAfter(SysSeconds(time));
  return next ? absl::FromUnixSeconds(next->time_since_epoch().count()) : absl::InfiniteFuture();
}

// Such as `2024-03-31 03:00+02` or `2024-03-31 03:00:20`; UTC without an offset.
absl::Time Moment(const std::string& text) {
  absl::Time time;
  for (const char* format : {"%F %R", "%F %T", "%F %R%Ez", "%F %T%Ez"}) {
    if (absl::ParseTime(format, text, &time, nullptr)) return time;
  }
  ADD_FAILURE() << "not a time: " << text;
  return time;
}

struct TickCase {
  std::string line;
  std::string zone;
  std::string start;
  std::vector<std::string> ticks;
};

void ExpectTicks(const std::vector<TickCase>& cases) {
  for (const auto& [line, zone, start, ticks] : cases) {
    SCOPED_TRACE(absl::StrCat(line, " in ", zone, " after ", start));
    const absl::StatusOr<Cron> cron = Cron::Parse(line, zone);
    ASSERT_TRUE(cron.ok()) << cron.status();
    absl::Time time = Moment(start);
    for (const std::string& tick : ticks) {
      time = NextTick(*cron, time);
      EXPECT_EQ(time, Moment(tick));
    }
  }
}

void ExpectRefused(const std::string& line, const std::string& zone, const std::string& cause) {
  const absl::Status status = Cron::Parse(line, zone).status();
  EXPECT_EQ(status.code(), absl::StatusCode::kInvalidArgument) << line << " in " << zone;
  EXPECT_THAT(std::string(status.message()), HasSubstr(cause));
}

TEST(CronTest, FollowsTheCalendar) {
  const std::string monday = "2024-01-01 00:00";
  ExpectTicks({
      {"* * * * *", "", "2024-12-31 23:59:59", {"2025-01-01 00:00", "2025-01-01 00:01"}},
      {"*/40 * * * * *", "", monday, {"2024-01-01 00:00:40", "2024-01-01 00:01"}},
      {"5,10-20/7 3 * * *",
       "",
       monday,
       {"2024-01-01 03:05", "2024-01-01 03:10", "2024-01-01 03:17"}},
      {"50/5 * * * *", "", monday, {"2024-01-01 00:50", "2024-01-01 00:55", "2024-01-01 01:50"}},
      {"0 0 31 * *", "", monday, {"2024-01-31 00:00", "2024-03-31 00:00"}},
      {"0 0 13 * FRI", "", monday, {"2024-01-05 00:00", "2024-01-12 00:00", "2024-01-13 00:00"}},
      {"0 0 */2 * FRI", "", monday, {"2024-01-05 00:00", "2024-01-19 00:00"}},
      {"0 0 30 2 MON", "", monday, {"2024-02-05 00:00"}},
      {"0 0 29 2 *", "", "2096-01-01 00:00", {"2096-02-29 00:00", "2104-02-29 00:00"}},
      {"0 0 29 2 */7", "", "2088-03-01 00:00", {"2128-02-29 00:00"}},
      {"@yearly", "", monday, {"2025-01-01 00:00"}},
      {"@monthly", "", monday, {"2024-02-01 00:00"}},
      {"@weekly", "", monday, {"2024-01-07 00:00"}},
      {"@hourly", "UTC", monday, {"2024-01-01 01:00"}},
      {"@daily", "Asia/Kathmandu", monday, {"2024-01-02 00:00+05:45"}},
      {"@daily", "Etc/GMT+5", monday, {"2024-01-01 00:00-05"}},
  });
}

TEST(CronTest, SpellingsAgree) {
  const std::pair<std::string, std::string> cases[] = {
      {"@annually", "0 0 1 1 *"},
      {" @MidNight\r\n", "0 0 * * *"},
      {"\xEF\xBB\xBF"
       "0\t 09 \xEF\xBB\xBF* *\r*\r\n",
       "0 9 * * *"},
      {"0 9 * * *" + std::string(1015, ' '), "0 9 * * *"},
      {"0 0 * jan,Jul-SEP wed", "0 0 * 1,7,8,9 3"},
      {"0 0 * * 7", "0 0 * * 0"},
      {"0 0 * * FRI-SUN", "0 0 * * 0,5,6"},
      {"0 0 * * 5-7", "0 0 * * 0,5,6"},
      {"0 0 * * SUN-SUN", "0 0 * * 0"},
      {"0 0 * * 0-7", "0 0 * * *"},
      {"0 0 * * MON/2", "0 0 * * 1,3,5"},
      {"0 0 ? * MON", "0 0 * * MON"},
      {"0 0 5 * ?", "0 0 5 * *"},
  };
  for (const auto& [line, plain_line] : cases) {
    const absl::StatusOr<Cron> cron = Cron::Parse(line, "");
    const absl::StatusOr<Cron> plain = Cron::Parse(plain_line, "");
    ASSERT_TRUE(cron.ok() && plain.ok()) << line << ": " << cron.status();
    absl::Time time = absl::UnixEpoch();
    for (int i = 0; i < 30; ++i) {
      ASSERT_EQ(NextTick(*cron, time), NextTick(*plain, time)) << line;
      time = NextTick(*plain, time);
    }
  }
}

TEST(CronTest, RefusesBadLines) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "but has 0"},
      {"* * * *", "but has 4"},
      {"* * * * * * 2030", "but has 7"},
      {"0 9 * * *" + std::string(1016, ' '), "1025 bytes, over the limit of 1024"},
      {"@reboot", "\"@reboot\" is not supported"},
      {"@daily 5", "must stand alone"},
      {"60 * * * * *", "second field \"60\": \"60\" is not a number from 0 to 59"},
      {"60 * * * *", "minute field"},
      {"4294967297 * * * *", "from 0 to 59"},
      {"+5 * * * *", "from 0 to 59"},
      {"\xFF * * * *", "\"\\xff\""},
      {"* 24 * * *", "hour field"},
      {"* * 0 * *", "day-of-month field"},
      {"* * * JULY *", "from 1 to 12 or a name such as JAN"},
      {"* * * * 8", "day-of-week field"},
      {"? * * * *", "only for the two day fields"},
      {"1,,2 * * * *", "a value is missing"},
      {"1- * * * *", "a value is missing"},
      {"*/0 * * * *", "step \"0\" is not a number from 1 to 60"},
      {"*/90 * * * *", "step \"90\""},
      {"*/ * * * *", "step \"\""},
      {"* 22-2 * * *", "runs backward"},
      {"* * * * FRI-MON", "runs backward"},
      {"0 0 L * *", "not supported"},
      {"0 0 15W * *", "not supported"},
      {"0 0 * * MON#2", "not supported"},
      {"0 0 30 2 *", "can never fire"},
      {"0 0 31 4,6 */2", "can never fire"},
  };
  for (const auto& [line, cause] : cases) ExpectRefused(line, "", cause);
}

TEST(CronTest, RefusesBadZones) {
  for (const char* zone : {"localtime", "posixrules", "right/UTC", "/usr/share/zoneinfo/UTC",
                           "Europe/../UTC", "Europe//Berlin", "Europe/", "file:UTC", "libc:UTC",
                           "Fixed/UTC+01:00:00", "UTC ", "+01:00"}) {
    ExpectRefused("@daily", zone, "is not an IANA name");
  }
  ExpectRefused("@daily", std::string("UTC\0x", 5), "is not an IANA name");
  ExpectRefused("@daily", "Mars/Olympus", "\"Mars/Olympus\" is unknown");
  ExpectRefused("@daily", "Europe", "is unknown");
  ExpectRefused("@daily", std::string(10'000, 'A'), "is unknown");
}

TEST(CronTest, TakesAnyTime) {
  for (const char* zone : {"", "Pacific/Apia", "America/Havana"}) {
    const absl::StatusOr<Cron> cron = Cron::Parse("@daily", zone);
    ASSERT_TRUE(cron.ok()) << cron.status();
    EXPECT_TRUE(cron->NextAfter(sys_seconds::min()).has_value());
    EXPECT_FALSE(cron->NextAfter(SysSeconds(Moment("2200-01-01 00:00"))).has_value());
    EXPECT_FALSE(cron->NextAfter(sys_seconds::max()).has_value());
  }
}

TEST(CronTest, ClocksGoForward) {
  const std::string berlin = "Europe/Berlin";
  const std::string before = "2024-03-31 01:50+01";
  ExpectTicks({
      {"30 2 * * *", berlin, before, {"2024-03-31 03:00+02", "2024-04-01 02:30+02"}},
      {"0,30 2,3 * * *", berlin, before, {"2024-03-31 03:00+02", "2024-03-31 03:30+02"}},
      {"0 */2 * * *", berlin, before, {"2024-03-31 03:00+02", "2024-03-31 04:00+02"}},
      {"30 * * * *", berlin, before, {"2024-03-31 03:30+02"}},
      {"15 2 * * *", "Australia/Lord_Howe", "2023-10-01 00:00+10:30", {"2023-10-01 02:30+11"}},
      {"@daily",
       "America/Sao_Paulo",
       "2018-11-03 12:00-03",
       {"2018-11-04 01:00-02", "2018-11-05 00:00-02"}},
      {"0 9 * * *",
       "Pacific/Apia",
       "2011-12-29 09:00-10",
       {"2011-12-31 00:00+14", "2011-12-31 09:00+14"}},
  });
}

TEST(CronTest, ClocksGoBack) {
  const std::string berlin = "Europe/Berlin";
  const std::string first_pass = "2024-10-27 02:20+02";
  ExpectTicks({
      {"30 2 * * *", berlin, first_pass, {"2024-10-27 02:30+02", "2024-10-28 02:30+01"}},
      {"30 2 * * *", berlin, "2024-10-27 02:10+01", {"2024-10-28 02:30+01"}},
      {"*/30 * * * *",
       berlin,
       first_pass,
       {"2024-10-27 02:30+02", "2024-10-27 02:00+01", "2024-10-27 02:30+01"}},
      {"*/30 2 * * *", berlin, first_pass, {"2024-10-27 02:30+02", "2024-10-27 02:00+01"}},
      {"0 */2 * * *", berlin, first_pass, {"2024-10-27 02:00+01", "2024-10-27 04:00+01"}},
      {"45 1 * * *",
       "Australia/Lord_Howe",
       "2024-04-07 00:00+11",
       {"2024-04-07 01:45+11", "2024-04-08 01:45+10:30"}},
      {"30 23 * * *",
       "America/Sao_Paulo",
       "2018-02-17 12:00-02",
       {"2018-02-17 23:30-02", "2018-02-18 23:30-03"}},
      {"@daily",
       "America/Havana",
       "2023-11-04 12:00-04",
       {"2023-11-05 00:00-04", "2023-11-06 00:00-05"}},
  });
}

// The model shares the parser, but watches a clock minute by minute instead of searching.
bool ModelMatches(const CronPattern& pattern, absl::CivilMinute at) {
  if (!pattern.minute.Has(at.minute()) || !pattern.hour.Has(at.hour())) return false;
  const bool day = pattern.day.Has(at.day());
  const bool weekday = pattern.weekday.Has((absl::CivilDay(at) - absl::CivilDay(1970, 1, 4)) % 7);
  const bool either = !pattern.day.starred && !pattern.weekday.starred;
  return pattern.month.Has(at.month()) && (either ? day || weekday : day && weekday);
}

std::set<absl::Time> ModelTicks(const CronPattern& pattern, absl::TimeZone zone, absl::Time start,
                                absl::Time end) {
  const bool every_hour = pattern.hour.values == 0xFFFFFF;
  const bool both_passes = every_hour || pattern.minute.starred || pattern.hour.starred;
  std::set<absl::Time> ticks;
  absl::CivilMinute unseen = absl::ToCivilMinute(start, zone);
  for (absl::Time time = start; time < end; time += absl::Minutes(1)) {
    const absl::CivilMinute reading = absl::ToCivilMinute(time, zone);
    if (both_passes && ModelMatches(pattern, reading)) ticks.insert(time);
    for (; unseen <= reading; ++unseen) {
      if (!every_hour && ModelMatches(pattern, unseen)) ticks.insert(time);
    }
  }
  return ticks;
}

std::string RandomCronLine(std::mt19937& random) {
  static const std::vector<std::vector<std::string>> choices = {
      {"*", "*/15", "*/7", "0", "30", "59", "15,45", "0-59/10", "29-31"},
      {"*", "*/2", "*/5", "0-23", "0", "1", "2", "3", "23", "0-3", "1,2,23"},
      {"*", "*", "*", "*/2", "1-7", "25-31"},
      {"*", "*", "*", "3-10"},
      {"*", "*", "*", "SUN", "FRI-SAT", "*/2"}};
  std::vector<std::string> fields;
  fields.reserve(choices.size());
  for (const auto& options : choices) fields.push_back(options[random() % options.size()]);
  return absl::StrJoin(fields, " ");
}

TEST(CronTest, AgreesWithTheModelAroundChanges) {
  // 2150 is past the changes that a zone's file lists, so its rule for later years applies.
  const std::pair<const char*, int> years[] = {
      {"Europe/Berlin", 2024},     {"America/New_York", 2150}, {"Australia/Lord_Howe", 2023},
      {"America/Sao_Paulo", 2018}, {"America/Havana", 2023},   {"Pacific/Apia", 2011},
      {"America/St_Johns", 2006},  {"Antarctica/Troll", 2020}};
  std::mt19937 random(1);
  for (const auto& [name, year] : years) {
    absl::TimeZone zone;
    ASSERT_TRUE(absl::LoadTimeZone(name, &zone)) << name;
    int changes = 0;
    for (absl::CivilDay day(year, 1, 1); day.year() == year; ++day) {
      const absl::Time midnight = absl::FromCivil(day, absl::UTCTimeZone());
      if (zone.At(midnight).offset == zone.At(midnight + absl::Hours(24)).offset) continue;
      ++changes;
      const absl::Time start = midnight - absl::Hours(4);
      const absl::Time end = midnight + absl::Hours(30);
      for (int round = 0; round < 30; ++round) {
        const std::string line = RandomCronLine(random);
        const absl::StatusOr<Cron> cron = Cron::Parse(line, name);
        ASSERT_TRUE(cron.ok()) << cron.status();
        const std::set<absl::Time> ticks = ModelTicks(*ParseCronPattern(line), zone, start, end);
        for (absl::Time at = start; at < end; at += absl::Minutes(10)) {
          for (const int seconds : {0, 1 + static_cast<int>(random() % 598), 599}) {
            const absl::Time time = at + absl::Seconds(seconds);
            const auto next = ticks.upper_bound(time);
            ASSERT_EQ(std::min(NextTick(*cron, time), end), next == ticks.end() ? end : *next)
                << line << " in " << name << " after " << time;
          }
        }
      }
    }
    EXPECT_GE(changes, 2) << name;
  }
}

}  // namespace
}  // namespace tenure
