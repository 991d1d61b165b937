#include "client/cpp/link.h"

#include <absl/strings/str_cat.h>

#include "proto/limits.h"
#include "proto/status_macros.h"

namespace tenure::sdk {
namespace {

absl::Status ValidateClientOptions(const ClientOptions& options, const Brokers& brokers) {
  TENURE_RETURN_IF_ERROR(brokers.status());
  if (options.give_up_after <= Duration::zero() || options.give_up_after > kMaxSubmitWait) {
    return absl::InvalidArgumentError(absl::StrCat("give_up_after must be above zero and at most ",
                                                   DurationText(kMaxSubmitWait)));
  }
  if (options.connect_timeout <= Duration::zero()) {
    return absl::InvalidArgumentError("connect_timeout must be above zero");
  }
  const Duration room = options.wait_for_room.value_or(Duration::zero());
  if (room < Duration::zero() || room > kMaxSubmitWait) {
    return absl::InvalidArgumentError(
        absl::StrCat("wait_for_room must be from zero to ", DurationText(kMaxSubmitWait)));
  }
  return absl::OkStatus();
}

}  // namespace

Link::Link(const ClientOptions& options)
    : brokers(options.connection),
      status(ValidateClientOptions(options, brokers)),
      patience(brokers, options),
      caller(brokers, patience, status),
      awaiter(brokers, patience) {}

}  // namespace tenure::sdk
