// Ends the tasks of cancelled groups: the running ones at once, and the rest in slices. None of
// those starts meanwhile, as dispatch checks each task's group.
#ifndef TENURE_BROKER_CORE_GROUP_REAPER_H_
#define TENURE_BROKER_CORE_GROUP_REAPER_H_

#include <deque>

#include "broker/core/group_tree.h"
#include "broker/core/lifecycle.h"

namespace tenure::broker {

class GroupReaper {
 public:
  GroupReaper(State& state, GroupTree& groups, Lifecycle& lifecycle)
      : state_(state), groups_(groups), lifecycle_(lifecycle) {}

  // Call before each commit.
  void Advance();
  bool has_work() const { return !backlog_.empty() || groups_.has_cancelled(); }

 private:
  // Returns false if the budget ran out first.
  bool Reap(GroupNumber number, size_t& budget);

  State& state_;
  GroupTree& groups_;
  Lifecycle& lifecycle_;
  std::deque<GroupNumber> backlog_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_GROUP_REAPER_H_
