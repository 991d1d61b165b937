#include "broker/core/group_tree.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "proto/limits.h"
#include "proto/text.h"

namespace tenure::broker {
namespace {

void AddCounts(const v1::GroupCounts& more, v1::GroupCounts& sum) {
  sum.set_total(sum.total() + more.total());
  sum.set_succeeded(sum.succeeded() + more.succeeded());
  sum.set_failed(sum.failed() + more.failed());
  sum.set_cancelled(sum.cancelled() + more.cancelled());
}

}  // namespace

absl::Status NoSuchGroup(const std::string& name) {
  return absl::NotFoundError(absl::StrCat("there is no group ", Quoted(name)));
}

GroupTree::GroupTree(State& state, Labels& labels, Duration retention)
    : state_(state), labels_(labels), retention_(retention) {
  for (auto& [number, row] : std::exchange(state.loaded_groups, {})) {
    Group& group = Link(number, std::move(row));
    for (Group* above = &group; above != nullptr; above = above->parent) {
      AddCounts(group.row.counts(), above->counts);
    }
    if (group.complete()) {
      completions_.emplace(FromStored(group.row.completed_at()), number);
    } else if (group.cancelled()) {
      cancelled_.push_back(number);
    }
  }
}

Group* GroupTree::Find(GroupNumber number) {
  const auto group = groups_.find(number);
  return group == groups_.end() ? nullptr : &group->second;
}

Group* GroupTree::Find(const std::string& name) {
  const auto group = by_name_.find(name);
  return group == by_name_.end() ? nullptr : group->second;
}

void GroupTree::Release(Group& group) {
  --group.users;
  ForgetIfUnused(&group);
}

absl::StatusOr<Group*> GroupTree::FindOpen(const std::string& name, const Group* scope) {
  Group* group = Find(name);
  const auto refuse = [&](const char* cause) {
    return absl::FailedPreconditionError(absl::StrCat("group ", Quoted(name), cause));
  };
  if (group == nullptr) return refuse(" doesn't exist; create it with `tenure group create`");
  if (group->deadline() <= state_.now.wall) return refuse(" is past its deadline");
  if (group->cancelled()) return refuse(" was cancelled");
  if (group->row.sealed()) return refuse(" is sealed");
  if (scope != nullptr && !group->IsWithin(*scope)) {
    return refuse(" was not created by this attempt, so it can't hold its children");
  }
  return group;
}

absl::StatusOr<Group*> GroupTree::Create(const std::string& name, Group* parent,
                                         WallTime deadline) {
  stored::Group row;
  row.set_name(name);
  return Add(std::move(row), parent, deadline);
}

absl::StatusOr<Group*> GroupTree::ScopeOf(TaskRef task, Group* parent) {
  if (const auto open = open_scopes_.find(task.number); open != open_scopes_.end()) {
    return open->second;
  }
  stored::Group row;
  row.set_owner_task(Raw(task.number));
  return Add(std::move(row), parent, task->deadline);
}

absl::StatusOr<Group*> GroupTree::Add(stored::Group row, Group* parent, WallTime deadline) {
  if (parent != nullptr) {
    if (parent->depth >= kMaxGroupDepth) {
      return absl::FailedPreconditionError(
          absl::StrCat("groups and children may nest at most ", kMaxGroupDepth, " deep"));
    }
    row.set_parent(Raw(parent->number));
    deadline = std::min(deadline, parent->deadline());
  }
  row.set_incarnation(Raw(state_.incarnation));
  row.set_created_at(ToStored(state_.now.wall));
  row.set_deadline(ToStored(deadline));
  row.set_first_task(Raw(state_.next_task));
  state_.last_group = Next(state_.last_group);
  Group& group = Link(state_.last_group, std::move(row));
  Announce(group);
  return &group;
}

Group& GroupTree::Link(GroupNumber number, stored::Group row) {
  Group& group = groups_[number];
  group.number = number;
  group.row = std::move(row);
  group.parent = Find(GroupNumber{group.row.parent()});
  if (group.parent != nullptr) {
    group.depth = group.parent->depth + 1;
    group.parent->children.insert(number);
    if (!group.complete()) ++group.parent->incomplete_children;
  }
  if (group.named()) by_name_[group.row.name()] = &group;
  if (!group.named() && !group.row.sealed()) {
    open_scopes_[TaskNumber{group.row.owner_task()}] = &group;
  }
  if (!group.complete()) deadlines_.Add(group.deadline(), number);
  incomplete_ = nullptr;
  return group;
}

void GroupTree::CloseScope(TaskNumber task, bool succeeded) {
  if (open_scopes_.empty()) return;
  const auto open = open_scopes_.extract(task);
  if (!open) return;
  if (succeeded) {
    Seal(*open.mapped());
  } else {
    Cancel(*open.mapped(), v1::END_REASON_PARENT_ENDED);
  }
}

void GroupTree::Seal(Group& group) {
  if (group.row.sealed()) return;
  group.row.set_sealed(true);
  Announce(group);
  CompleteIfDone(&group);
}

void GroupTree::Cancel(Group& group, v1::EndReason reason) {
  // Parents come before their children.
  std::vector<GroupNumber> subtree = {group.number};
  for (size_t i = 0; i < subtree.size(); ++i) {
    Group& each = *Find(subtree[i]);
    if (each.complete() || each.cancelled()) continue;
    if (!each.named() && !each.row.sealed()) open_scopes_.erase(TaskNumber{each.row.owner_task()});
    each.row.set_sealed(true);
    each.row.set_cancel_reason(reason);
    Announce(each);
    if (!each.unfinished.empty()) cancelled_.push_back(each.number);
    subtree.insert(subtree.end(), each.children.begin(), each.children.end());
  }
  for (const GroupNumber number : subtree) CompleteIfDone(Find(number));
}

void GroupTree::TaskJoined(Group& group, TaskId task) {
  if (group.named()) {
    AppendToRuns(task, *group.joined.mutable_runs());
    group.row.set_joined(group.row.joined() + 1);
  }
  v1::GroupCounts change;
  change.set_total(1);
  Count(group, change);
}

void GroupTree::TaskEnded(Group& group, TaskId task, v1::TaskState state) {
  if (group.named()) {
    AppendToRuns(task, *group.ended.mutable_runs());
    group.row.set_ended(group.row.ended() + 1);
  }
  v1::GroupCounts change;
  change.set_succeeded(state == v1::TASK_STATE_SUCCEEDED ? 1 : 0);
  change.set_failed(state == v1::TASK_STATE_FAILED ? 1 : 0);
  change.set_cancelled(state == v1::TASK_STATE_CANCELLED ? 1 : 0);
  Count(group, change);
  CompleteIfDone(&group);
}

void GroupTree::TaskRedriven(Group& group) {
  v1::GroupCounts one_less;
  one_less.set_failed(-1);
  Count(group, one_less);
  for (Group* above = &group; above != nullptr && above->complete(); above = above->parent) {
    SetComplete(*above, false);
  }
}

void GroupTree::Count(Group& group, const v1::GroupCounts& change) {
  AddCounts(change, *group.row.mutable_counts());
  group.unsaved = true;
  for (Group* above = &group; above != nullptr; above = above->parent) {
    AddCounts(change, above->counts);
    if (!std::exchange(above->changed, true)) changed_.push_back(above->number);
  }
}

void GroupTree::SetComplete(Group& group, bool complete) {
  if (complete) {
    group.row.set_completed_at(ToStored(state_.now.wall));
    deadlines_.Remove(group.deadline(), group.number);
    if (group.named()) completions_.emplace(state_.now.wall, group.number);
  } else {
    completions_.erase({FromStored(group.row.completed_at()), group.number});
    group.row.clear_completed_at();
    deadlines_.Add(group.deadline(), group.number);
  }
  group.expired = complete && !group.named();
  if (group.parent != nullptr) group.parent->incomplete_children += complete ? -1 : +1;
  incomplete_ = nullptr;
  Announce(group);
}

void GroupTree::CompleteIfDone(Group* group) {
  while (group != nullptr && group->row.sealed() && group->unfinished.empty() &&
         group->incomplete_children == 0 && !group->complete()) {
    SetComplete(*group, true);
    ForgetIfUnused(std::exchange(group, group->parent));
  }
}

void GroupTree::ForgetIfUnused(Group* group) {
  while (group != nullptr && group->expired && group->users == 0 && group->children.empty()) {
    Group* const parent = group->parent;
    if (parent != nullptr) {
      parent->children.erase(group->number);
      AddCounts(group->row.counts(), *parent->row.mutable_counts());
      MarkUnsaved(*parent);
    }
    state_.changes().groups.push_back({.number = group->number, .had_lists = group->named()});
    completions_.erase({FromStored(group->row.completed_at()), group->number});
    by_name_.erase(group->row.name());
    groups_.erase(GroupNumber{group->number});
    group = parent;
  }
}

void GroupTree::MarkUnsaved(Group& group) {
  group.unsaved = true;
  if (!std::exchange(group.changed, true)) changed_.push_back(group.number);
}

void GroupTree::Announce(Group& group) {
  MarkUnsaved(group);
  if (!group.named()) return;
  const uint32_t label = labels_.PlaceOf({}, nullptr, &group);
  state_.Record([&](stored::Record& record) {
    stored::GroupEvent& event = *record.mutable_group_event();
    *event.mutable_group() = group.Describe();
    event.set_time(ToStored(state_.now.wall));
    event.set_label(label);
  });
}

WallTime GroupTree::NextDue() const {
  if (completions_.empty()) return deadlines_.NextDue();
  if (completions_.size() > kMaxCompleteGroups) return {};
  // Even with no retention, those who wait for a group get to see it complete.
  const Duration stay = std::clamp<Duration>(retention_, std::chrono::minutes(1), kMaxDuration);
  return std::min(deadlines_.NextDue(), completions_.begin()->first + stay);
}

bool GroupTree::FireTimer() {
  if (NextDue() > state_.now.wall) return false;
  if (const std::optional<GroupNumber> number = deadlines_.PopDue(state_.now.wall)) {
    Cancel(*Find(*number), v1::END_REASON_DEADLINE_EXCEEDED);
    return true;
  }
  Group* const group = Find(completions_.begin()->second);
  completions_.erase(completions_.begin());
  group->expired = true;
  ForgetIfUnused(group);
  return true;
}

std::vector<GroupNumber> GroupTree::Save() {
  for (const GroupNumber number : changed_) {
    Group* group = Find(number);
    if (group == nullptr) continue;
    group->changed = false;
    if (!std::exchange(group->unsaved, false)) continue;
    state_.changes().groups.push_back(
        {.number = number,
         .row = group->row.SerializeAsString(),
         .joined = {group->row.joined(), std::exchange(group->joined, {})},
         .ended = {group->row.ended(), std::exchange(group->ended, {})}});
  }
  return std::exchange(changed_, {});
}

GroupSet GroupTree::Subtree(const Group& group) const {
  GroupSet subtree;
  for (std::vector<GroupNumber> open = {group.number}; !open.empty();) {
    const Group& each = groups_.at(open.back());
    open.pop_back();
    subtree.insert(each.number);
    open.insert(open.end(), each.children.begin(), each.children.end());
  }
  return subtree;
}

std::shared_ptr<const GroupSet> GroupTree::Incomplete() {
  if (incomplete_ != nullptr) return incomplete_;
  auto incomplete = std::make_shared<GroupSet>();
  for (const auto& [number, group] : groups_) {
    if (!group.complete()) incomplete->insert(number);
  }
  return incomplete_ = std::move(incomplete);
}

}  // namespace tenure::broker
