#include "client/cli/selection.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <set>
#include <utility>

#include "client/cli/console.h"
#include "client/cli/formats.h"
#include "client/cli/task.h"
#include "proto/limits.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace tenure::cli {
namespace {

Record ListedTask(const TaskInfo& task) {
  constexpr size_t kShownErrorBytes = 100;
  const std::string& error =
      task.error.empty() && !task.attempts.empty() ? task.attempts.back().error : task.error;
  size_t shown = std::min(error.size(), kShownErrorBytes);
  while ((error[shown] & 0xc0) == 0x80 && shown > 0) --shown;  // Cut between characters.
  return {{"id", task.id},
          {"queue", task.queue},
          {"state", Name(task.state)},
          {"reason", TextOrNull(Name(task.reason))},
          {"attempts", uint64_t{task.attempts.empty() ? 0 : task.attempts.back().number}},
          {"submitted", TimeText(task.submit_time)},
          {"error", TextOrNull(error.substr(0, shown) + (shown < error.size() ? "..." : ""))}};
}

bool HasConditions(const TaskFilter& filter) {
  return !filter.queue.empty() || !filter.states.empty() || !filter.group.empty() ||
         filter.reason != EndReason::kNone;
}

absl::Status CheckTasksExist(const Admin& admin, const std::vector<std::string>& ids) {
  if (ids.empty()) return absl::OkStatus();
  std::set<std::string> missing(ids.begin(), ids.end());
  const auto tick_off = [&](const std::vector<TaskInfo>& tasks) {
    for (const TaskInfo& task : tasks) missing.erase(task.id);
    return absl::OkStatus();
  };
  TENURE_RETURN_IF_ERROR(ForEachPage(admin, {.task_ids = ids}, tick_off).status());
  if (missing.empty()) return absl::OkStatus();
  return absl::NotFoundError("no task " + Quoted(*missing.begin()) + "; nothing was changed");
}

using Action = absl::StatusOr<uint64_t> (Admin::*)(const TaskFilter&, const std::stop_token&) const;

absl::Status Change(const Invocation& invocation, const ChangeArguments& arguments, Action action,
                    const std::string& done) {
  const TaskFilter& filter = arguments.filter;
  if (!arguments.all && filter.task_ids.empty() && !HasConditions(filter)) {
    return absl::InvalidArgumentError(
        "say which tasks: give IDs, --queue, --state, --group or --reason, or else --all");
  }
  const Admin admin = invocation.admin();
  TENURE_RETURN_IF_ERROR(CheckTasksExist(admin, filter.task_ids));
  TENURE_ASSIGN_OR_RETURN(const uint64_t count, (admin.*action)(filter, {}));
  if (invocation.json) return Print(RecordJson({{"count", count}}));
  return Print(absl::StrCat(count, count == 1 ? " task " : " tasks ", done, "\n"));
}

}  // namespace

absl::StatusOr<std::string> ForEachPage(
    const Admin& admin, const TaskFilter& filter,
    const std::function<absl::Status(const std::vector<TaskInfo>&)>& each, uint64_t most,
    std::string cursor) {
  do {
    const auto limit = static_cast<uint32_t>(std::min<uint64_t>(most, kMaxListed));
    TENURE_ASSIGN_OR_RETURN(TaskPage page, admin.ListTasks(filter, {limit, cursor}));
    TENURE_RETURN_IF_ERROR(each(page.tasks));
    most -= page.tasks.size();
    cursor = std::move(page.cursor);
  } while (most > 0 && !cursor.empty());
  return cursor;
}

absl::Status List(const Invocation& invocation, const ListArguments& arguments) {
  ColumnTable table({"id", "queue", "state", "reason", "attempts", "submitted", "error"});
  const auto print = [&](const std::vector<TaskInfo>& tasks) {
    std::string lines;
    std::vector<Record> rows;
    for (const TaskInfo& task : tasks) {
      if (invocation.json) {
        lines += TaskJson(task, /*with_result=*/false);
      } else {
        rows.push_back(ListedTask(task));
      }
    }
    return Print(invocation.json ? lines : table.Add(rows));
  };
  TENURE_ASSIGN_OR_RETURN(
      const std::string cursor,
      ForEachPage(invocation.admin(), arguments.filter, print, arguments.limit, arguments.cursor));
  if (!cursor.empty()) Report("for more, add --cursor " + cursor);
  return absl::OkStatus();
}

absl::Status Cancel(const Invocation& invocation, const ChangeArguments& arguments) {
  if (arguments.filter.task_ids.empty() || HasConditions(arguments.filter)) {
    return Change(invocation, arguments, &Admin::Cancel, "cancelled");
  }
  // A task that is gone must not leave those after it running.
  absl::Status missing;
  for (const std::string& id : arguments.filter.task_ids) {
    absl::Status status = CancelTask(invocation, id);
    if (status.ok()) continue;
    if (!missing.ok()) Report(std::string(missing.message()));
    if (!absl::IsNotFound(status)) return status;
    missing = std::move(status);
  }
  return missing;
}

absl::Status Redrive(const Invocation& invocation, const ChangeArguments& arguments) {
  return Change(invocation, arguments, &Admin::Redrive, "redriven");
}

absl::Status Purge(const Invocation& invocation, const ChangeArguments& arguments) {
  return Change(invocation, arguments, &Admin::Purge, "purged");
}

}  // namespace tenure::cli
