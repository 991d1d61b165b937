#include "client/cli/schedule.h"

#include <absl/time/time.h>

#include "client/cli/console.h"
#include "client/cli/formats.h"
#include "client/cli/input.h"
#include "cron/cron.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace tenure::cli {
namespace {

Record ScheduleRecord(const ScheduleInfo& schedule) {
  return {{"name", schedule.name},
          {"cron", TextOrNull(schedule.cron)},
          {"zone", TextOrNull(schedule.zone)},
          {"every", TextOrNull(schedule.interval ? DurationText(*schedule.interval) : "")},
          {"queue", schedule.task.queue},
          {"options", OptionsRecord(schedule.task.options)},
          {"allow_overlap", schedule.allow_overlap},
          {"skip_missed", schedule.skip_missed},
          {"next_time", TimeOrNull(schedule.next_time)},
          {"last_task", TextOrNull(schedule.last_task_id)},
          {"last_skip", TextOrNull(schedule.last_skip)}};
}

}  // namespace

absl::Status SetSchedule(const Invocation& invocation, const Schedule& arguments) {
  if (arguments.cron.empty() != arguments.interval.has_value()) {
    return absl::InvalidArgumentError("give one of: --cron LINE, or --every DURATION");
  }
  Schedule schedule = arguments;
  TENURE_ASSIGN_OR_RETURN(schedule.task.payload, ReadPayload(arguments.task.payload));
  return PrintOne(invocation, invocation.admin().SetSchedule(schedule), ScheduleRecord);
}

absl::Status DeleteSchedule(const Invocation& invocation, const NameArgument& schedule) {
  TENURE_ASSIGN_OR_RETURN(const bool deleted, invocation.admin().DeleteSchedule(schedule.name));
  return deleted ? absl::OkStatus() : absl::NotFoundError("no schedule " + Quoted(schedule.name));
}

absl::Status ListSchedules(const Invocation& invocation, const NoArguments& /*arguments*/) {
  return PrintAll(
      invocation, invocation.admin().ListSchedules(), ScheduleRecord,
      {"name", "cron", "zone", "every", "queue", "next_time", "last_task", "last_skip"});
}

absl::Status ShowTicks(const Invocation& invocation, const TicksArguments& arguments) {
  TENURE_ASSIGN_OR_RETURN(const Cron cron, Cron::Parse(arguments.cron, arguments.zone));
  std::optional<std::chrono::sys_seconds> tick = arguments.from.value_or(
      std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
  for (uint64_t i = 0; i < arguments.count && (tick = cron.NextAfter(*tick)); ++i) {
    const std::string time = absl::FormatTime(
        "%E4Y-%m-%dT%H:%M:%SZ", absl::FromUnixSeconds(tick->time_since_epoch().count()),
        absl::UTCTimeZone());
    TENURE_RETURN_IF_ERROR(Print(invocation.json ? RecordJson({{"time", time}}) : time + "\n"));
  }
  return absl::OkStatus();
}

}  // namespace tenure::cli
