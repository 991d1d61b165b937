#ifndef TENURE_WORKER_COMMAND_COMMAND_H_
#define TENURE_WORKER_COMMAND_COMMAND_H_

#include <absl/status/statusor.h>

#include <string>
#include <utility>
#include <vector>

#include "tenure/context.h"
#include "worker/command/child.h"

namespace tenure::command {

// The command line that the user gave, and how a task fills it in.
class Command {
 public:
  // Finds `words[0]` as a shell would, or fails with INVALID_ARGUMENT.
  static absl::StatusOr<Command> Find(std::vector<std::string> words);

  // All of a launch but its output files. The payload replaces each `{}`, or else is standard
  // input. A payload that can't be an argument gives a NeverRetry error.
  absl::StatusOr<Launch> Prepare(const Context& task) const;

 private:
  Command(std::string path, std::vector<std::string> words)
      : path_(std::move(path)), words_(std::move(words)) {}

  std::string path_;
  std::vector<std::string> words_;
};

}  // namespace tenure::command

#endif  // TENURE_WORKER_COMMAND_COMMAND_H_
