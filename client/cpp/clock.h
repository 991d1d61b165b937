// The SDK's clock. Every wait is on the monotonic one, so a step of the wall clock changes nothing.
#ifndef TENURE_CLIENT_CPP_CLOCK_H_
#define TENURE_CLIENT_CPP_CLOCK_H_

#include <absl/time/time.h>

#include <algorithm>
#include <chrono>
#include <string>

#include "proto/limits.h"
#include "tenure/connection.h"

namespace tenure::sdk {

using Clock = std::chrono::steady_clock;
using Instant = Clock::time_point;

inline constexpr Instant kNever = Instant::max();

// `start + duration`, for a duration from a user, which may be kForever or negative.
inline Instant After(Instant start, Duration duration) {
  return duration >= kMaxDuration ? kNever : start + std::max(duration, Duration::zero());
}

// The time left until `end`, from zero to the longest duration that the API takes.
inline Duration Until(Instant end) {
  return std::clamp<Duration>(end - Clock::now(), Duration::zero(), kMaxDuration);
}

inline std::string DurationText(Duration duration) {
  return absl::FormatDuration(absl::FromChrono(duration));
}

}  // namespace tenure::sdk

#endif  // TENURE_CLIENT_CPP_CLOCK_H_
