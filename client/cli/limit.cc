#include "client/cli/limit.h"

#include "client/cli/record.h"
#include "client/cli/syntax.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace tenure::cli {
namespace {

Record LimitRecord(const LimitInfo& limit) {
  const LimitSettings& settings = limit.settings;
  return Joined(
      Joined({{"name", limit.name}, {"key", TextOrNull(limit.key)}},
             ThrottleRecord(settings.paused, settings.concurrency, settings.rate)),
      {{"in_use", limit.in_use}, {"reserved", limit.reserved}, {"waiting", limit.waiting}});
}

// A key that isn't listed is idle, and has its limit's settings.
absl::StatusOr<LimitInfo> FindLimit(const Admin& admin, const LimitName& name) {
  TENURE_ASSIGN_OR_RETURN(const std::vector<LimitInfo> limits, admin.ListLimits());
  absl::StatusOr<LimitInfo> found = absl::NotFoundError("no limit " + Quoted(name.name));
  for (const LimitInfo& limit : limits) {
    if (limit.name != name.name) continue;
    if (limit.key == name.key) return limit;
    if (limit.key.empty()) found = LimitInfo{name, limit.settings};
  }
  return found;
}

absl::StatusOr<LimitInfo> FindLimit(const Admin& admin, const NameArgument& limit) {
  TENURE_ASSIGN_OR_RETURN(const LimitName name, ParseLimitName(limit.name));
  return FindLimit(admin, name);
}

absl::Status SetLimitPaused(const Invocation& invocation, const NameArgument& limit, bool paused) {
  const Admin admin = invocation.admin();
  // Or a slip in the name would create a limit, and pause nothing.
  TENURE_ASSIGN_OR_RETURN(const LimitInfo found, FindLimit(admin, limit));
  return PrintOne(invocation, admin.SetLimit(found, {.paused = paused}), LimitRecord);
}

}  // namespace

absl::StatusOr<std::optional<Rate>> RateChange::ApplyTo(const std::optional<Rate>& current) const {
  if (!rate && !burst) return std::nullopt;
  const Rate before = current.value_or(Rate());
  Rate changed = rate.value_or(before);
  if (changed.count > 0) {
    changed.burst = burst.value_or(before.burst);
  } else if (burst) {
    return absl::InvalidArgumentError("--burst needs a rate; add one, as in --rate 5/s");
  }
  return changed;
}

absl::Status SetLimit(const Invocation& invocation, const SetLimitArguments& arguments) {
  const Admin admin = invocation.admin();
  const absl::StatusOr<LimitInfo> current = FindLimit(admin, arguments.name);
  if (!absl::IsNotFound(current.status())) TENURE_RETURN_IF_ERROR(current.status());
  LimitSettings settings = {.concurrency = arguments.concurrency};
  TENURE_ASSIGN_OR_RETURN(settings.rate,
                          arguments.rate.ApplyTo(current.value_or(LimitInfo()).settings.rate));
  return PrintOne(invocation, admin.SetLimit(arguments.name, settings), LimitRecord);
}

absl::Status PauseLimit(const Invocation& invocation, const NameArgument& limit) {
  return SetLimitPaused(invocation, limit, true);
}

absl::Status ResumeLimit(const Invocation& invocation, const NameArgument& limit) {
  return SetLimitPaused(invocation, limit, false);
}

absl::Status ShowLimit(const Invocation& invocation, const NameArgument& limit) {
  return PrintOne(invocation, FindLimit(invocation.admin(), limit), LimitRecord);
}

absl::Status DeleteLimit(const Invocation& invocation, const NameArgument& limit) {
  TENURE_ASSIGN_OR_RETURN(const LimitName name, ParseLimitName(limit.name));
  TENURE_ASSIGN_OR_RETURN(const bool deleted, invocation.admin().DeleteLimit(name));
  return deleted ? absl::OkStatus()
                 : absl::NotFoundError("no settings for limit " + Quoted(limit.name));
}

absl::Status ListLimits(const Invocation& invocation, const NoArguments& /*arguments*/) {
  return PrintAll(
      invocation, invocation.admin().ListLimits(), LimitRecord,
      {"name", "key", "paused", "concurrency", "rate", "burst", "in_use", "reserved", "waiting"});
}

}  // namespace tenure::cli
