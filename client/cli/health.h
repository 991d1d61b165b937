// tenure health: succeeds if a broker is serving.
#ifndef TENURE_CLIENT_CLI_HEALTH_H_
#define TENURE_CLIENT_CLI_HEALTH_H_

#include "client/cli/invocation.h"

namespace tenure::cli {

absl::Status CheckHealth(const Invocation& invocation, const NoArguments& arguments);

}  // namespace tenure::cli

#endif  // TENURE_CLIENT_CLI_HEALTH_H_
