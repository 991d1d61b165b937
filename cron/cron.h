// The moments at which a cron line fires in a time zone.
#ifndef TENURE_CRON_CRON_H_
#define TENURE_CRON_CRON_H_

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <chrono>
#include <optional>
#include <string_view>

#include "cron/pattern.h"

namespace tenure {

// An immutable value, cheap to copy and safe to share between threads.
//
// When the clocks change:
//  - Skipped times make one tick, at the first valid moment, merged with any tick due then.
//  - A fixed time that repeats fires at its first occurrence only.
//  - As in Vixie cron, a line whose minute or hour starts with `*` names no fixed time, and fires
//    in both passes.
//  - A line for all 24 hours fires in both passes and makes up for nothing skipped, since the next
//    hour takes the lost one's place. So `*/15 * * * *` ticks every 15 real minutes throughout.
//    `0 */6 * * *` has no such stand-in, and does make up for a skipped time.
class Cron {
 public:
  // INVALID_ARGUMENT naming the field and the cause. An empty zone means UTC.
  // `line` is as cron/pattern.h describes, and `zone` is an IANA name. May read the zone's file.
  static absl::StatusOr<Cron> Parse(std::string_view line, std::string_view zone);

  // The first tick strictly after `time`; empty if none before the year 2200. Does no I/O.
  std::optional<std::chrono::sys_seconds> NextAfter(std::chrono::sys_seconds time) const;

 private:
  Cron(const CronPattern& pattern, absl::TimeZone zone) : pattern_(pattern), zone_(zone) {}

  // The first tick after `time` among the clock readings from `from` on, or the infinite future.
  absl::Time FirstTick(absl::CivilSecond from, absl::Time time) const;

  CronPattern pattern_;
  absl::TimeZone zone_;
};

}  // namespace tenure

#endif  // TENURE_CRON_CRON_H_
