#include "client/cli/health.h"

#include "client/cli/console.h"
#include "client/cli/formats.h"

namespace tenure::cli {

absl::Status CheckHealth(const Invocation& invocation, const NoArguments& /*arguments*/) {
  absl::Status status = invocation.client.Health();
  if (invocation.json) {
    status.Update(Print(RecordJson({{"serving", status.ok()}})));
  } else if (status.ok()) {
    status = Print("serving\n");
  }
  return status;
}

}  // namespace tenure::cli
