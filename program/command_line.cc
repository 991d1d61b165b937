#include "program/command_line.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>

#include <utility>

#include "proto/limits.h"
#include "proto/text.h"

namespace tenure {
namespace {

std::chrono::nanoseconds ParseDurationFlag(const std::string& flag, const std::string& typed) {
  std::string text = absl::AsciiStrToLower(absl::StripAsciiWhitespace(typed));
  if (text == "forever") return std::chrono::nanoseconds::max();
  // Abseil has no unit above the hour.
  const bool days =
      absl::EndsWith(text, "d") && text.find_first_not_of("0123456789.") == text.size() - 1;
  if (days) text.back() = 'h';
  absl::Duration duration;
  if (!absl::ParseDuration(text, &duration) || duration < absl::ZeroDuration()) {
    throw CLI::ValidationError(
        flag, Quoted(typed) + " is not a duration; write it as 250ms, 30s, 5m, 1h30m or 7d");
  }
  if (days) duration *= 24;
  if (duration > absl::FromChrono(kMaxDuration)) {
    throw CLI::ValidationError(flag, Quoted(typed) + " is over the limit of 100 years");
  }
  return absl::ToChronoNanoseconds(duration);
}

}  // namespace

CLI::Option* AddDurationFlag(CLI::App& app, const std::string& name,
                             std::function<void(std::chrono::nanoseconds)> set,
                             const std::string& description) {
  const auto parse = [name, set = std::move(set)](const std::string& text) {
    set(ParseDurationFlag(name, text));
  };
  return app.add_option_function<std::string>(name, parse, description)->type_name("DURATION");
}

std::optional<int> StartProgram(CLI::App& app, int argc, char** argv) {
  // Debian builds Abseil with this slow detector on, and gRPC's own locks can trip it.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  app.set_version_flag("--version", TENURE_VERSION);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kExitUsage;
  }
  return std::nullopt;
}

}  // namespace tenure
