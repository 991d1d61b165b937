// tenure limit. A name is NAME or NAME:KEY.
#ifndef TENURE_CLIENT_CLI_LIMIT_H_
#define TENURE_CLIENT_CLI_LIMIT_H_

#include <cstdint>
#include <optional>

#include "client/cli/invocation.h"

namespace tenure::cli {

// A new rate, a new burst, both or neither.
struct RateChange {
  std::optional<Rate> rate;
  std::optional<uint64_t> burst;

  // What to send in place of `current`: unset for no change. A burst with no rate is an error.
  absl::StatusOr<std::optional<Rate>> ApplyTo(const std::optional<Rate>& current) const;
};

struct SetLimitArguments {
  LimitName name;
  std::optional<uint32_t> concurrency;
  RateChange rate;
};

// Each prints the limit. Only the first creates one; the others fail with NOT_FOUND.
absl::Status SetLimit(const Invocation& invocation, const SetLimitArguments& arguments);
absl::Status PauseLimit(const Invocation& invocation, const NameArgument& limit);
absl::Status ResumeLimit(const Invocation& invocation, const NameArgument& limit);
absl::Status ShowLimit(const Invocation& invocation, const NameArgument& limit);

absl::Status DeleteLimit(const Invocation& invocation, const NameArgument& limit);
absl::Status ListLimits(const Invocation& invocation, const NoArguments& arguments);

}  // namespace tenure::cli

#endif  // TENURE_CLIENT_CLI_LIMIT_H_
