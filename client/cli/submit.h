// tenure submit: creates tasks, and prints each ID once it is durable.
#ifndef TENURE_CLIENT_CLI_SUBMIT_H_
#define TENURE_CLIENT_CLI_SUBMIT_H_

#include <optional>
#include <string>

#include "client/cli/invocation.h"

namespace tenure::cli {

struct SubmitArguments {
  std::string queue;
  // As for ReadPayload. Exactly one of this and `lines` must be given.
  std::optional<std::string> payload;
  bool lines = false;
  TaskOptions options;
};

// With `lines`, stops reading at the first line that is refused, and prints every ID that it got.
absl::Status Submit(const Invocation& invocation, const SubmitArguments& arguments);

}  // namespace tenure::cli

#endif  // TENURE_CLIENT_CLI_SUBMIT_H_
