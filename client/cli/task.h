// The commands that act on one task: tenure result, status, cancel and run.
#ifndef TENURE_CLIENT_CLI_TASK_H_
#define TENURE_CLIENT_CLI_TASK_H_

#include <string>

#include "client/cli/invocation.h"

namespace tenure::cli {

struct LookupArguments {
  std::string id;
  Duration wait{0};
};

// Prints the result. For a task that has not succeeded, returns Outcome::ToStatus.
absl::Status ShowResult(const Invocation& invocation, const LookupArguments& arguments);

// Succeeds whatever the task's state.
absl::Status ShowStatus(const Invocation& invocation, const LookupArguments& arguments);

// Prints the final state, and succeeds too if the task had ended already.
absl::Status CancelTask(const Invocation& invocation, const std::string& id);

struct RunArguments {
  std::string queue;
  std::string payload;  // As for ReadPayload.
  TaskOptions options;
};

// Submits, waits, and goes on as ShowResult does. Ctrl-C cancels the task.
absl::Status Run(const Invocation& invocation, const RunArguments& arguments);

}  // namespace tenure::cli

#endif  // TENURE_CLIENT_CLI_TASK_H_
