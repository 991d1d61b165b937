#include "client/cli/group.h"

#include <absl/strings/str_cat.h>

#include "client/cli/console.h"
#include "client/cli/formats.h"
#include "client/cli/progress_bar.h"
#include "proto/status_macros.h"

namespace tenure::cli {
namespace {

absl::Status PrintResults(const Invocation& invocation, const Group& group, MemberOrder order) {
  const auto print = [&](const std::string& id, const Outcome& outcome) {
    if (!outcome.succeeded()) Report(absl::StrCat(id, ": ", outcome.ToStatus().message()));
    if (!invocation.json) return Print(AsLines(outcome.result));
    return Print(RecordJson(Joined({{"id", id}}, OutcomeRecord(outcome, /*with_result=*/true))));
  };
  return group.ForEachResult(print, {.order = order});
}

absl::StatusOr<GroupInfo> WaitWithBar(const Group& group, Duration limit, uint64_t done_earlier) {
  ProgressBar bar;
  GroupWaitOptions options = {.limit = limit};
  if (bar.enabled()) {
    options.progress = [&](const GroupCounts& counts) {
      bar.Erase();  // These calls are paced already, and the next may be far off.
      bar.Show({counts.done(), counts.failed, done_earlier, counts.total});
    };
  }
  return group.Wait(options);
}

}  // namespace

std::string GroupState(const GroupInfo& group) {
  if (group.complete) return "complete";
  if (group.cancel_reason != EndReason::kNone) return "cancelled";
  return group.sealed ? "sealed" : "open";
}

Record GroupRecord(const GroupInfo& group) {
  return {{"name", group.name},
          {"parent", TextOrNull(group.parent)},
          {"state", GroupState(group)},
          {"reason", TextOrNull(Name(group.cancel_reason))},
          {"done", group.counts.done()},
          {"total", group.counts.total},
          {"succeeded", group.counts.succeeded},
          {"failed", group.counts.failed},
          {"cancelled", group.counts.cancelled},
          {"create_time", TimeText(group.create_time)},
          {"deadline", TimeOrNull(group.deadline)},
          {"complete_time", TimeOrNull(group.complete_time)}};
}

absl::Status CreateGroup(const Invocation& invocation, const CreateGroupArguments& arguments) {
  Client& client = invocation.client;
  TENURE_ASSIGN_OR_RETURN(
      const Group group, arguments.parent.empty()
                             ? client.CreateGroup(arguments.options)
                             : client.AttachGroup(arguments.parent).CreateGroup(arguments.options));
  if (invocation.json)
    return Print(RecordJson({{"name", group.name()}, {"created", group.created()}}));
  if (!group.created()) Report("the group exists already, and stays as it is");
  return Print(group.name() + "\n");
}

absl::Status SealGroup(const Invocation& invocation, const NameArgument& group) {
  return PrintOne(invocation, invocation.client.AttachGroup(group.name).Seal(), GroupRecord);
}

absl::Status ShowGroup(const Invocation& invocation, const NameArgument& group) {
  return PrintOne(invocation, invocation.client.AttachGroup(group.name).Info(), GroupRecord);
}

absl::Status CancelGroup(const Invocation& invocation, const NameArgument& group) {
  return PrintOne(invocation, invocation.client.AttachGroup(group.name).Cancel(), GroupRecord);
}

absl::Status ListGroups(const Invocation& invocation, const NoArguments& /*arguments*/) {
  return PrintAll(invocation, invocation.admin().ListGroups(), GroupRecord,
                  {"name", "state", "reason", "done", "total", "failed", "cancelled", "parent"});
}

absl::Status WaitForGroup(const Invocation& invocation, const WaitGroupArguments& arguments) {
  const Group group = invocation.client.AttachGroup(arguments.name);
  TENURE_ASSIGN_OR_RETURN(const GroupInfo start, group.Info());
  if (!start.sealed) Report("the group is open, and can't be complete until it is sealed");
  if (arguments.results) {
    TENURE_RETURN_IF_ERROR(
        PrintResults(invocation, group,
                     arguments.submit_order ? MemberOrder::kSubmit : MemberOrder::kCompletion));
  }
  TENURE_ASSIGN_OR_RETURN(const GroupInfo end,
                          WaitWithBar(group, arguments.limit, start.counts.done()));
  if (!arguments.results) TENURE_RETURN_IF_ERROR(PrintRecord(invocation, GroupRecord(end)));
  return end.ToStatus();
}

}  // namespace tenure::cli
