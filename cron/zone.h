// Loads a time zone whose name a user gave.
#ifndef TENURE_CRON_ZONE_H_
#define TENURE_CRON_ZONE_H_

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <string_view>

namespace tenure {

// `name` is an IANA name, or empty for UTC. Other zones than UTC come from $TZDIR, or else
// /usr/share/zoneinfo, and keep their rules until the process ends.
//
// INVALID_ARGUMENT for an unknown zone or anything but a plain name. A refused name takes no
// memory.
absl::StatusOr<absl::TimeZone> LoadNamedZone(std::string_view name);

}  // namespace tenure

#endif  // TENURE_CRON_ZONE_H_
