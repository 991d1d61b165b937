#ifndef TENURE_PROGRAM_DURATION_TEXT_H_
#define TENURE_PROGRAM_DURATION_TEXT_H_

#include <absl/status/statusor.h>

#include <chrono>
#include <string>

namespace tenure {

// Reads "250ms", "1h30m" or "7d". "forever" gives nanoseconds::max().
absl::StatusOr<std::chrono::nanoseconds> ParseDurationText(const std::string& typed);

}  // namespace tenure

#endif  // TENURE_PROGRAM_DURATION_TEXT_H_
