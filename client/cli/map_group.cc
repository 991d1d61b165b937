#include "client/cli/map_group.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <thread>

#include "client/cli/line_submit.h"
#include "client/cli/selection.h"
#include "proto/status_macros.h"

namespace tenure::cli {

absl::StatusOr<MapGroup> MapGroup::Open(const Invocation& invocation, const std::string& queue,
                                        const TaskOptions& options) {
  if (!options.idempotency_key.empty()) {
    return absl::InvalidArgumentError(
        "map --group gives each line a key of its own; leave out --idempotency-key");
  }
  TENURE_ASSIGN_OR_RETURN(const Group group,
                          invocation.client.CreateGroup({.name = options.group}));
  TENURE_ASSIGN_OR_RETURN(const GroupInfo info, group.Info());
  MapGroup opened(invocation.client, group);
  opened.queue_ = queue;
  opened.options_ = options;
  opened.options_.idempotency_key = "map:" + info.id;
  opened.sealed_ = info.sealed;
  opened.all_read_ = info.counts.total == 0;
  if (info.cancel_reason != EndReason::kNone) {
    return absl::AbortedError(absl::StrCat(
        "group ", info.name, " has ended (", Name(info.cancel_reason),
        "); use a new name, or see what it has with: tenure group wait --results ", info.name));
  }
  return opened;
}

absl::StatusOr<std::optional<Task>> MapGroup::Find(const Line& line) {
  while (!all_read_ && !unclaimed_.contains(line.place)) TENURE_RETURN_IF_ERROR(ReadPage());
  const auto found = unclaimed_.extract(line.place);
  if (found.empty()) {
    if (!sealed_ || !line.text.ok()) return std::nullopt;
    return AtLine(line.number, Changed("is sealed and has no task for this line (one may also have "
                                       "been purged, or be past retention)"));
  }
  const Member& member = found.mapped();
  if (!line.text.ok() || member.key != LineKey(options_.idempotency_key, line)) {
    return AtLine(line.number,
                  Changed("has task " + member.id + " for another text in this place"));
  }
  if (member.ended) ++ended_earlier_;
  return client_->Attach(member.id);
}

absl::Status MapGroup::EndInput(std::vector<Task> last_tasks) {
  while (!all_read_ && unclaimed_.empty()) TENURE_RETURN_IF_ERROR(ReadPage());
  if (!unclaimed_.empty()) return Changed("has tasks for lines past the end of the input");
  // Behind a cap this takes long, and must hold up neither results nor Ctrl-C. A failure is left
  // for Seal to meet.
  std::thread([group = group_, tasks = std::move(last_tasks)] {
    for (const Task& task : tasks) {
      if (!task.Id().ok()) return;
    }
    group.Seal().IgnoreError();
  }).detach();
  return absl::OkStatus();
}

absl::Status MapGroup::ReadPage() {
  TaskFilter filter;
  TENURE_ASSIGN_OR_RETURN(filter.task_ids, group_.Members({.start = members_read_}));
  members_read_ += filter.task_ids.size();
  all_read_ = filter.task_ids.empty();
  if (all_read_) return absl::OkStatus();

  const std::string prefix = options_.idempotency_key + ":";
  const auto note = [&](const std::vector<TaskInfo>& tasks) {
    for (const TaskInfo& task : tasks) {
      absl::string_view key = task.options.idempotency_key;
      uint64_t place = 0;
      // The rest are follow-ups, or were submitted by other means.
      if (!absl::ConsumePrefix(&key, prefix)) continue;
      if (!absl::SimpleAtoi(key.substr(0, key.find(':')), &place)) continue;
      if (task.queue != queue_) {
        return absl::FailedPreconditionError(absl::StrCat(
            "group ", group_.name(), " is a map over queue ", task.queue, "; use a new name"));
      }
      unclaimed_[place] = {task.id, task.options.idempotency_key, task.ended()};
    }
    return absl::OkStatus();
  };
  return ForEachPage(Admin(*client_), filter, note).status();
}

absl::Status MapGroup::Changed(const std::string& how) const {
  return absl::FailedPreconditionError(absl::StrCat("the input has changed: group ", group_.name(),
                                                    " ", how, "; restore it, or use a new name"));
}

}  // namespace tenure::cli
