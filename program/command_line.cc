#include "program/command_line.h"

#include <absl/synchronization/mutex.h>

#include <utility>

#include "program/duration_text.h"

namespace tenure {

CLI::Option* AddDurationFlag(CLI::App& app, const std::string& name,
                             std::function<void(std::chrono::nanoseconds)> set,
                             const std::string& description) {
  const auto parse = [name, set = std::move(set)](const std::string& text) {
    const absl::StatusOr<std::chrono::nanoseconds> duration = ParseDurationText(text);
    if (!duration.ok()) throw CLI::ValidationError(name, std::string(duration.status().message()));
    set(*duration);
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
