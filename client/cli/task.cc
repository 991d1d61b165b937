#include "client/cli/task.h"

#include <absl/strings/str_cat.h>

#include "client/cli/console.h"
#include "client/cli/formats.h"
#include "client/cli/input.h"
#include "client/cli/interrupt.h"
#include "proto/status_macros.h"

namespace tenure::cli {
namespace {

absl::Status PrintResult(const Invocation& invocation, const TaskInfo& task) {
  TENURE_RETURN_IF_ERROR(
      Print(invocation.json ? TaskJson(task, /*with_result=*/true) : task.result));
  const absl::Status status = task.ToStatus();
  return {status.code(), absl::StrCat(task.id, ": ", status.message())};
}

absl::StatusOr<TaskInfo> RunUntilInterrupted(Client& client, const RunArguments& arguments,
                                             const std::string& payload) {
  const Interrupt interrupt;
  absl::StatusOr<TaskInfo> task =
      client.Run(arguments.queue, payload, arguments.options, interrupt.token());
  // From this call, the code means that no broker was in reach when the deadline passed.
  if (absl::IsDeadlineExceeded(task.status())) {
    return absl::UnavailableError(task.status().message());
  }
  return task;
}

}  // namespace

absl::Status ShowResult(const Invocation& invocation, const LookupArguments& arguments) {
  TENURE_ASSIGN_OR_RETURN(const TaskInfo task,
                          invocation.client.Lookup(arguments.id, {.wait = arguments.wait}));
  return PrintResult(invocation, task);
}

absl::Status ShowStatus(const Invocation& invocation, const LookupArguments& arguments) {
  TENURE_ASSIGN_OR_RETURN(
      const TaskInfo task,
      invocation.client.Lookup(arguments.id, {.wait = arguments.wait, .omit_result = true}));
  return Print(invocation.json ? TaskJson(task, /*with_result=*/false) : TaskTable(task));
}

absl::Status CancelTask(const Invocation& invocation, const std::string& id) {
  TENURE_ASSIGN_OR_RETURN(const TaskInfo task, invocation.client.Cancel(id));
  if (task.state != TaskState::kCancelled) Report(id + " had ended already, and stays as it is");
  return Print(invocation.json ? TaskJson(task, /*with_result=*/false) : Name(task.state) + "\n");
}

absl::Status Run(const Invocation& invocation, const RunArguments& arguments) {
  TENURE_ASSIGN_OR_RETURN(const std::string payload, ReadPayload(arguments.payload));
  TENURE_ASSIGN_OR_RETURN(const TaskInfo task,
                          RunUntilInterrupted(invocation.client, arguments, payload));
  return PrintResult(invocation, task);
}

}  // namespace tenure::cli
