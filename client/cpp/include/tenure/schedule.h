// Tasks that are submitted at set times. proto/tenure/v1/admin.proto defines each value.
#ifndef TENURE_SCHEDULE_H_
#define TENURE_SCHEDULE_H_

#include <optional>
#include <string>

#include "tenure/options.h"
#include "tenure/task_info.h"

namespace tenure {

// Set either `cron` or `interval`.
struct Schedule {
  // By the rule for queue names.
  std::string name;
  // Five fields as in crontab, six with seconds first, or a name such as "@daily".
  std::string cron;
  // For `cron`: an IANA name such as "Europe/Berlin". Empty means UTC.
  std::string zone;
  // At least 100 ms. The first tick is this long after the schedule is set.
  std::optional<Duration> interval;
  // At most 256 KiB, and with no idempotency key or inputs.
  NewTask task;
  // Submit even while the last tick's task is unfinished.
  bool allow_overlap = false;
  // Drop a tick that is over a minute late. By default missed ticks fire once.
  bool skip_missed = false;
};

struct ScheduleInfo : Schedule {
  // Unset if it will never fire again.
  std::optional<Time> next_time;
  std::string last_task_id;
  // Why the latest tick submitted nothing, if it didn't.
  std::string last_skip;
};

}  // namespace tenure

#endif  // TENURE_SCHEDULE_H_
