// tenure schedule.
#ifndef TENURE_CLIENT_CLI_SCHEDULE_H_
#define TENURE_CLIENT_CLI_SCHEDULE_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "client/cli/invocation.h"

namespace tenure::cli {

// The payload is as for ReadPayload.
absl::Status SetSchedule(const Invocation& invocation, const Schedule& arguments);
absl::Status DeleteSchedule(const Invocation& invocation, const NameArgument& schedule);
absl::Status ListSchedules(const Invocation& invocation, const NoArguments& arguments);

struct TicksArguments {
  std::string cron;
  std::string zone;
  // Unset means now.
  std::optional<std::chrono::sys_seconds> from;
  uint64_t count = 5;
};

// Prints the ticks strictly after `from`. Needs no broker.
absl::Status ShowTicks(const Invocation& invocation, const TicksArguments& arguments);

}  // namespace tenure::cli

#endif  // TENURE_CLIENT_CLI_SCHEDULE_H_
