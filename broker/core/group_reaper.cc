#include "broker/core/group_reaper.h"

namespace tenure::broker {

void GroupReaper::Advance() {
  constexpr size_t kSliceTasks = 2048;
  size_t budget = kSliceTasks;
  // Ending a running task cancels the group of its children.
  while (groups_.has_cancelled()) {
    const size_t backlog_before = backlog_.size();
    for (const GroupNumber number : groups_.TakeCancelled()) {
      if (!Reap(number, budget)) backlog_.push_back(number);
    }
    if (backlog_.size() == backlog_before) continue;
    for (const TaskNumber number : state_.leases.LeasedTasks()) {
      lifecycle_.EndIfDoomed(state_.tasks.Find(number));
    }
  }
  while (!backlog_.empty() && Reap(backlog_.front(), budget)) backlog_.pop_front();
}

bool GroupReaper::Reap(GroupNumber number, size_t& budget) {
  for (; budget > 0; --budget) {
    const Group* group = groups_.Find(number);
    if (group == nullptr || group->unfinished.empty()) return true;
    lifecycle_.EndIfDoomed(state_.tasks.Find(*group->unfinished.begin()));
  }
  return false;
}

}  // namespace tenure::broker
