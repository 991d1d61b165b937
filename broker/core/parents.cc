#include "broker/core/parents.h"

#include <absl/strings/str_cat.h>

#include "proto/status_macros.h"
#include "proto/text.h"

namespace tenure::broker {

absl::StatusOr<Group*> Parents::ScopeOf(const v1::Parent& parent) {
  const std::optional<TaskId> id = ParseTaskId(parent.task_id());
  const TaskRef task = id ? state_.tasks.Find(*id) : TaskRef{};
  const Lease* lease = task ? state_.leases.Find(task.number) : nullptr;
  if (lease == nullptr || lease->token != LeaseToken{parent.lease()} || task->ended() ||
      lifecycle_.EndIfDoomed(task)) {
    return absl::FailedPreconditionError(
        absl::StrCat("the parent's attempt at task ", Quoted(parent.task_id()), " is over"));
  }
  return groups_.ScopeOf(task, bindings_.Of(*task).group);
}

bool Parents::IsBlockedByAncestor(TaskId id) const {
  const TaskRef task = state_.tasks.Find(id);
  if (!task) return false;
  const Binding& binding = bindings_.Of(*task);
  for (const Group* above = binding.group; above != nullptr; above = above->parent) {
    if (above->named() || above->row.sealed()) continue;
    const TaskRef ancestor = state_.tasks.Find(TaskNumber{above->row.owner_task()});
    if (binding.IsBlockedBy(bindings_.Of(*ancestor))) return true;
  }
  return false;
}

absl::StatusOr<std::pair<Group*, bool>> Parents::CreateGroup(
    const v1::CreateGroupRequest& request) {
  Group* scope = nullptr;
  if (request.has_parent()) {
    TENURE_ASSIGN_OR_RETURN(scope, ScopeOf(request.parent()));
  }
  const bool nests = !request.parent_group().empty();
  if (Group* existing = groups_.Find(request.name())) {
    const Group* above = existing->parent;
    if (nests ? above != nullptr && above->row.name() == request.parent_group() : above == scope) {
      return std::pair(existing, false);
    }
    return absl::FailedPreconditionError(
        absl::StrCat("group ", request.name(), " exists already, under another parent"));
  }
  Group* parent = scope;
  if (nests) {
    TENURE_ASSIGN_OR_RETURN(parent, groups_.FindOpen(request.parent_group(), scope));
  }
  const WallTime deadline =
      request.has_deadline() ? state_.now.wall + ToDuration(request.deadline()) : kNever;
  TENURE_ASSIGN_OR_RETURN(Group* const group, groups_.Create(request.name(), parent, deadline));
  return std::pair(group, true);
}

}  // namespace tenure::broker
