#include "cron/cron.h"

#include <absl/time/civil_time.h>

#include <algorithm>
#include <bit>

#include "cron/zone.h"
#include "proto/status_macros.h"

namespace tenure {
namespace {

constexpr int kCronEndYear = 2200;

// How far it is from `value` to the field's next value, or else to `end`, where the field wraps.
int StepsToMatch(const CronField& field, int value, int end) {
  return std::min(std::countr_zero(field.values >> value), end - value);
}

bool MatchesDay(const CronPattern& pattern, absl::CivilDay date) {
  // Abseil's week starts on Monday.
  const bool weekday = pattern.weekday.Has((static_cast<int>(absl::GetWeekday(date)) + 1) % 7);
  const bool day = pattern.day.Has(date.day());
  return pattern.day.starred || pattern.weekday.starred ? day && weekday : day || weekday;
}

// The first clock reading from `at` on that matches, whether or not a zone ever shows it.
std::optional<absl::CivilSecond> FirstReading(const CronPattern& pattern, absl::CivilSecond at) {
  while (at.year() < kCronEndYear) {
    if (const int months = StepsToMatch(pattern.month, at.month(), 13); months > 0) {
      at = absl::CivilMonth(at) + months;
    } else if (!MatchesDay(pattern, absl::CivilDay(at))) {
      at = absl::CivilDay(at) + 1;
    } else if (const int hours = StepsToMatch(pattern.hour, at.hour(), 24); hours > 0) {
      at = absl::CivilHour(at) + hours;
    } else if (const int minutes = StepsToMatch(pattern.minute, at.minute(), 60); minutes > 0) {
      at = absl::CivilMinute(at) + minutes;
    } else if (const int seconds = StepsToMatch(pattern.second, at.second(), 60); seconds > 0) {
      at += seconds;
    } else {
      return at;
    }
  }
  return std::nullopt;
}

bool CoversEveryHour(const CronPattern& pattern) {
  return std::popcount(pattern.hour.values) == 24;
}

bool FiresInBothPasses(const CronPattern& pattern) {
  return pattern.minute.starred || pattern.hour.starred || CoversEveryHour(pattern);
}

}  // namespace

absl::StatusOr<Cron> Cron::Parse(std::string_view line, std::string_view zone) {
  TENURE_ASSIGN_OR_RETURN(const CronPattern pattern, ParseCronPattern(line));
  TENURE_ASSIGN_OR_RETURN(const absl::TimeZone time_zone, LoadNamedZone(zone));
  return Cron(pattern, time_zone);
}

std::optional<std::chrono::sys_seconds> Cron::NextAfter(std::chrono::sys_seconds time) const {
  const absl::Time after = absl::FromUnixSeconds(time.time_since_epoch().count());
  const absl::CivilSecond reading = zone_.At(after).cs;
  absl::Time tick = FirstTick(reading + 1, after);

  // From the first pass of a repeat, readings that are already behind will come round again.
  const absl::TimeZone::TimeInfo now = zone_.At(reading);
  if (now.kind == absl::TimeZone::TimeInfo::REPEATED && after < now.trans && tick >= now.trans) {
    tick = FirstTick(zone_.At(now.trans).cs, now.trans - absl::Seconds(1));
  }

  if (tick == absl::InfiniteFuture()) return std::nullopt;
  return std::chrono::sys_seconds(std::chrono::seconds(absl::ToUnixSeconds(tick)));
}

absl::Time Cron::FirstTick(absl::CivilSecond from, absl::Time time) const {
  while (const std::optional<absl::CivilSecond> reading = FirstReading(pattern_, from)) {
    const absl::TimeZone::TimeInfo match = zone_.At(*reading);
    switch (match.kind) {
      case absl::TimeZone::TimeInfo::UNIQUE:
        return match.pre;
      case absl::TimeZone::TimeInfo::SKIPPED:
        if (!CoversEveryHour(pattern_)) return match.trans;
        from = zone_.At(match.trans).cs;
        break;
      case absl::TimeZone::TimeInfo::REPEATED:
        if (match.pre > time) return match.pre;
        if (FiresInBothPasses(pattern_)) return match.post;
        from = zone_.At(match.trans - absl::Seconds(1)).cs + 1;
        break;
    }
  }
  return absl::InfiniteFuture();
}

}  // namespace tenure
