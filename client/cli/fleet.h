// tenure workers, mailbox and namespace, which only look.
#ifndef TENURE_CLIENT_CLI_FLEET_H_
#define TENURE_CLIENT_CLI_FLEET_H_

#include "client/cli/invocation.h"

namespace tenure::cli {

absl::Status ListWorkers(const Invocation& invocation, const NoArguments& arguments);
absl::Status ShowMailbox(const Invocation& invocation, const NameArgument& mailbox);
absl::Status ListNamespaces(const Invocation& invocation, const NoArguments& arguments);

}  // namespace tenure::cli

#endif  // TENURE_CLIENT_CLI_FLEET_H_
