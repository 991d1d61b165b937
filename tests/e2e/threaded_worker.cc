// A worker process for tests that need more tasks than tenure-worker could start commands for.
//
//   add   Adds one to the mailbox's state. The payload is the state that it must find.
//   up    Succeeds, or fails for good if the program has the argument `down`.
#include <string>
#include <string_view>

#include "tenure/worker.h"

int main(int argc, char** argv) {
  using Result = absl::StatusOr<std::string>;
  const bool down = argc > 1 && std::string_view(argv[1]) == "down";
  tenure::Worker worker({.slots = 8, .lease_period = std::chrono::seconds(1)});
  worker.Handle("add", [](tenure::Context& task) -> Result {
    const std::string before = task.state().empty() ? "0" : task.state();
    if (before != task.payload()) return tenure::NeverRetry(absl::UnknownError("found " + before));
    task.set_state(std::to_string(std::stoi(before) + 1));
    return "";
  });
  worker.Handle("up", [down](tenure::Context& /*task*/) -> Result {
    if (down) return tenure::NeverRetry(absl::UnavailableError("the service is down"));
    return "";
  });
  return worker.Run().ok() ? 0 : 1;
}
