// The commands that act on the tasks which match a filter: list, cancel, redrive and purge.
#ifndef TENURE_CLIENT_CLI_SELECTION_H_
#define TENURE_CLIENT_CLI_SELECTION_H_

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "client/cli/invocation.h"

namespace tenure::cli {

inline constexpr uint64_t kEveryTask = std::numeric_limits<uint64_t>::max();

// Hands `each` the tasks that match, oldest first and a page at a time, up to `most` of them.
// Returns the cursor of the rest, or an empty one.
absl::StatusOr<std::string> ForEachPage(
    const Admin& admin, const TaskFilter& filter,
    const std::function<absl::Status(const std::vector<TaskInfo>&)>& each,
    uint64_t most = kEveryTask, std::string cursor = "");

struct ListArguments {
  TaskFilter filter;
  uint64_t limit = kEveryTask;
  std::string cursor;
};

// If the limit leaves tasks out, says on standard error how to go on.
absl::Status List(const Invocation& invocation, const ListArguments& arguments);

struct ChangeArguments {
  TaskFilter filter;
  // Lets the filter be empty.
  bool all = false;
};

// Each prints how many tasks it changed, and changes none if an ID is unknown. But Cancel with only
// IDs prints each task's final state.
absl::Status Cancel(const Invocation& invocation, const ChangeArguments& arguments);
absl::Status Redrive(const Invocation& invocation, const ChangeArguments& arguments);
absl::Status Purge(const Invocation& invocation, const ChangeArguments& arguments);

}  // namespace tenure::cli

#endif  // TENURE_CLIENT_CLI_SELECTION_H_
