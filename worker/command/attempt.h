// One run of the command, from its start to the task's outcome.
#ifndef TENURE_WORKER_COMMAND_ATTEMPT_H_
#define TENURE_WORKER_COMMAND_ATTEMPT_H_

#include <absl/status/statusor.h>

#include <string>

#include "tenure/context.h"
#include "worker/command/command.h"
#include "worker/command/guardian.h"
#include "worker/command/task_folder.h"

namespace tenure::command {

// The most that one attempt has open at a time.
inline constexpr int kDescriptorsPerAttempt = 9;

// A worker's handler. Returns standard output if the command exits with 0. Otherwise the error's
// first line says how it ended, and the tail of standard error follows.
//
// When the task is asked to stop, the command's process group gets SIGTERM, and `kill_after` later
// SIGKILL, or sooner at the task's kill token. However the attempt ends, the group has been sent
// SIGKILL when this returns.
absl::StatusOr<std::string> RunAttempt(const Command& command, Context& task,
                                       const Guardian& guardian, const FolderPrefix& folders,
                                       Duration kill_after);

}  // namespace tenure::command

#endif  // TENURE_WORKER_COMMAND_ATTEMPT_H_
