// tenure queue.
#ifndef TENURE_CLIENT_CLI_QUEUE_H_
#define TENURE_CLIENT_CLI_QUEUE_H_

#include <string>

#include "client/cli/invocation.h"
#include "client/cli/limit.h"

namespace tenure::cli {

struct SetQueueArguments {
  std::string name;
  // But for the rate and the defaults.
  QueueSettings settings;
  RateChange rate;
  // Each that is given replaces the queue's. A limit replaces the one of its name.
  TaskOptions defaults;
  // First forget the queue's defaults.
  bool clear_defaults = false;
};

// Each prints the queue.
absl::Status SetQueue(const Invocation& invocation, const SetQueueArguments& arguments);
absl::Status ShowQueue(const Invocation& invocation, const NameArgument& queue);
absl::Status PauseQueue(const Invocation& invocation, const NameArgument& queue);
absl::Status ResumeQueue(const Invocation& invocation, const NameArgument& queue);

absl::Status ListQueues(const Invocation& invocation, const NoArguments& arguments);

}  // namespace tenure::cli

#endif  // TENURE_CLIENT_CLI_QUEUE_H_
