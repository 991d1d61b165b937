// The groups, their counts, and when each is complete. It ends no task itself: Lifecycle ends those
// of the groups that it has cancelled.
#ifndef TENURE_BROKER_CORE_GROUP_TREE_H_
#define TENURE_BROKER_CORE_GROUP_TREE_H_

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>
#include <absl/status/statusor.h>

#include <memory>
#include <string>
#include <vector>

#include "broker/core/group.h"
#include "broker/core/labels.h"
#include "broker/core/state.h"
#include "broker/core/timer_queue.h"

namespace tenure::broker {

using GroupSet = absl::flat_hash_set<GroupNumber>;

class GroupTree {
 public:
  // A complete group is forgotten after `retention`.
  GroupTree(State& state, Labels& labels, Duration retention);

  // Null if there is none. A group stays at one address until it is forgotten, which it never is
  // while incomplete or acquired.
  Group* Find(GroupNumber number);
  Group* Find(const std::string& name);
  void Acquire(Group& group) { ++group.users; }
  void Release(Group& group);
  const absl::btree_map<std::string, Group*>& by_name() const { return by_name_; }

  // The group, if it may take a new member; within `scope`, if that isn't null.
  absl::StatusOr<Group*> FindOpen(const std::string& name, const Group* scope);

  // `name` is new. `parent` is incomplete, or null.
  absl::StatusOr<Group*> Create(const std::string& name, Group* parent, WallTime deadline);
  // The group of the children of a running task, which is a member of `parent`. Made on first use.
  absl::StatusOr<Group*> ScopeOf(TaskRef task, Group* parent);
  // The task's attempt is over. If it had children, they go on or are cancelled.
  void CloseScope(TaskNumber task, bool succeeded);

  void Seal(Group& group);
  void Cancel(Group& group, v1::EndReason reason);
  // Takes the groups that were cancelled with unfinished tasks since the previous call.
  std::vector<GroupNumber> TakeCancelled() { return std::exchange(cancelled_, {}); }
  bool has_cancelled() const { return !cancelled_.empty(); }

  // These keep the counts and lists. The caller keeps `unfinished`, and does that first.
  void TaskJoined(Group& group, TaskId task);
  void TaskEnded(Group& group, TaskId task, v1::TaskState state);
  void TaskRedriven(Group& group);

  // Acts on one deadline or expiry. False if none is due.
  bool FireTimer();
  WallTime NextDue() const;

  // Adds the changed rows to the open commit. Returns the groups that callers see differently.
  std::vector<GroupNumber> Save();

  // The group and all below it.
  GroupSet Subtree(const Group& group) const;
  std::shared_ptr<const GroupSet> Incomplete();
  size_t MemoryBytes() const { return groups_.size() * 768; }

 private:
  absl::StatusOr<Group*> Add(stored::Group row, Group* parent, WallTime deadline);
  Group& Link(GroupNumber number, stored::Group row);
  void Count(Group& group, const v1::GroupCounts& change);
  void SetComplete(Group& group, bool complete);
  void CompleteIfDone(Group* group);
  void ForgetIfUnused(Group* group);
  void MarkUnsaved(Group& group);
  void Announce(Group& group);

  State& state_;
  Labels& labels_;
  const Duration retention_;
  absl::node_hash_map<GroupNumber, Group> groups_;
  absl::btree_map<std::string, Group*> by_name_;
  absl::flat_hash_map<TaskNumber, Group*> open_scopes_;
  TimerQueue<WallTime, GroupNumber> deadlines_;
  // The named groups that are complete and haven't expired, by when they completed.
  absl::btree_set<std::pair<WallTime, GroupNumber>> completions_;
  std::vector<GroupNumber> cancelled_;
  std::vector<GroupNumber> changed_;
  std::shared_ptr<const GroupSet> incomplete_;
};

// NOT_FOUND, naming the group.
absl::Status NoSuchGroup(const std::string& name);

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_GROUP_TREE_H_
