// The syntax of a cron line, and the clock readings that it names.
#ifndef TENURE_CRON_PATTERN_H_
#define TENURE_CRON_PATTERN_H_

#include <absl/status/statusor.h>

#include <cstdint>
#include <string_view>

namespace tenure {

struct CronField {
  bool Has(int value) const { return (values >> value & 1) != 0; }

  // Bit n stands for the value n.
  uint64_t values = 0;
  // The text starts with `*` or `?`.
  bool starred = false;
};

// A day must match both `day` and `weekday` if either is starred, and otherwise one of them.
struct CronPattern {
  CronField second;
  CronField minute;
  CronField hour;
  CronField day;
  CronField month;
  // Sunday is 0.
  CronField weekday;
};

// Takes at most 1 KiB: five fields as in crontab(5), six with seconds first, or one of @yearly,
// @annually, @monthly, @weekly, @daily, @midnight and @hourly. White space and byte-order marks
// separate fields, and letter case is ignored.
//
// A field is a list of `*`, `a` or `a-b`, each with an optional step `/n`; `a/n` runs to the end of
// the field (for weekdays, Saturday). Months and weekdays have three-letter names. Sunday is 0 or 7
// and may end a range. In the two day fields `?` means `*`.
//
// INVALID_ARGUMENT for anything else, and for a line that matches no date.
absl::StatusOr<CronPattern> ParseCronPattern(std::string_view line);

}  // namespace tenure

#endif  // TENURE_CRON_PATTERN_H_
