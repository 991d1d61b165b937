// Running attempts as the parents of tasks and groups.
#ifndef TENURE_BROKER_CORE_PARENTS_H_
#define TENURE_BROKER_CORE_PARENTS_H_

#include <absl/status/statusor.h>

#include "broker/core/bindings.h"
#include "broker/core/group_tree.h"
#include "broker/core/lifecycle.h"

namespace tenure::broker {

class Parents {
 public:
  Parents(State& state, GroupTree& groups, const Bindings& bindings, Lifecycle& lifecycle)
      : state_(state), groups_(groups), bindings_(bindings), lifecycle_(lifecycle) {}

  // The group of the attempt's children. FAILED_PRECONDITION unless the attempt is running.
  absl::StatusOr<Group*> ScopeOf(const v1::Parent& parent);

  // Whether the task needs a semaphore or mailbox that one of its running ancestors holds.
  bool IsBlockedByAncestor(TaskId id) const;

  // Creates the group, or finds it. The second is whether it is new.
  absl::StatusOr<std::pair<Group*, bool>> CreateGroup(const v1::CreateGroupRequest& request);

 private:
  State& state_;
  GroupTree& groups_;
  const Bindings& bindings_;
  Lifecycle& lifecycle_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_PARENTS_H_
