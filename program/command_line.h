// What Tenure's programs share at start-up: flags of the same form, and one exit status for misuse.
#ifndef TENURE_PROGRAM_COMMAND_LINE_H_
#define TENURE_PROGRAM_COMMAND_LINE_H_

#include <CLI/CLI.hpp>
#include <chrono>
#include <functional>
#include <optional>
#include <string>

namespace tenure {

inline constexpr int kExitUsage = 2;

// Adds a flag that takes a duration such as "250ms", "1h30m" or "7d". "forever" gives
// nanoseconds::max(), which a caller that needs a finite value must refuse.
CLI::Option* AddDurationFlag(CLI::App& app, const std::string& name,
                             std::function<void(std::chrono::nanoseconds)> set,
                             const std::string& description);

// `target` is a duration or an optional one, and must outlive parsing.
template <typename Target>
CLI::Option* AddDurationFlag(CLI::App& app, const std::string& name, Target* target,
                             const std::string& description) {
  return AddDurationFlag(
      app, name, [target](std::chrono::nanoseconds value) { *target = value; }, description);
}

// Prepares the process, adds --version and parses. Returns an exit status if the program should end
// now, having printed help or an error.
std::optional<int> StartProgram(CLI::App& app, int argc, char** argv);

}  // namespace tenure

#endif  // TENURE_PROGRAM_COMMAND_LINE_H_
