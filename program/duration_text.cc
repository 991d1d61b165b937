#include "program/duration_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/time/time.h>

#include "proto/limits.h"
#include "proto/text.h"

namespace tenure {

absl::StatusOr<std::chrono::nanoseconds> ParseDurationText(const std::string& typed) {
  std::string text = absl::AsciiStrToLower(absl::StripAsciiWhitespace(typed));
  if (text == "forever") return std::chrono::nanoseconds::max();
  // Abseil has no unit above the hour.
  const bool days =
      absl::EndsWith(text, "d") && text.find_first_not_of("0123456789.") == text.size() - 1;
  if (days) text.back() = 'h';
  absl::Duration duration;
  if (!absl::ParseDuration(text, &duration) || duration < absl::ZeroDuration()) {
    return absl::InvalidArgumentError(
        Quoted(typed) + " is not a duration; write it as 250ms, 30s, 5m, 1h30m or 7d");
  }
  if (days) duration *= 24;
  if (duration > absl::FromChrono(kMaxDuration)) {
    return absl::InvalidArgumentError(Quoted(typed) + " is over the limit of 100 years");
  }
  return absl::ToChronoNanoseconds(duration);
}

}  // namespace tenure
