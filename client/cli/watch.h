// The commands that follow what happens: tenure watch and logs.
#ifndef TENURE_CLIENT_CLI_WATCH_H_
#define TENURE_CLIENT_CLI_WATCH_H_

#include <string>

#include "client/cli/invocation.h"

namespace tenure::cli {

struct WatchArguments {
  WatchOptions options;
  bool progress = false;
};

// Prints a line an event, until the task or group has ended or Ctrl-C comes. Says on standard error
// when it has begun, and how to resume.
absl::Status Watch(const Invocation& invocation, const WatchArguments& arguments);

struct LogsArguments {
  std::string id;
  // Go on until the task has ended.
  bool follow = false;
};

// Prints the tail of the running attempt's log, or else the last attempt's error text.
absl::Status ShowLogs(const Invocation& invocation, const LogsArguments& arguments);

}  // namespace tenure::cli

#endif  // TENURE_CLIENT_CLI_WATCH_H_
