// Calls that wait for a group to move on.
#ifndef TENURE_BROKER_RUNTIME_GROUP_WAITS_H_
#define TENURE_BROKER_RUNTIME_GROUP_WAITS_H_

#include <absl/functional/any_invocable.h>

#include <functional>
#include <span>

#include "broker/runtime/loop_context.h"
#include "broker/runtime/waitlist.h"

namespace tenure::broker {

// Used on the loop's thread.
class GroupWaits {
 public:
  struct Wait {
    GroupNumber group;
    // Whether there is no need to wait for the group to be complete.
    std::function<bool(const Group&)> is_ready;
    // Runs on the loop's thread, with null if the group has been forgotten.
    absl::AnyInvocable<void(const Group*)> answer;
  };

  explicit GroupWaits(const LoopContext& context) : context_(context) {}

  void Add(Caller caller, Duration limit, Wait wait) {
    if (limit == Duration::zero() || IsOver(wait)) {
      Answer(wait);
    } else {
      const GroupNumber group = wait.group;
      waiting_.Add(caller, group, context_.state.now.up, limit, std::move(wait));
    }
  }

  void Abandon(Caller caller) { waiting_.TakeOf(caller); }

  void GroupsChanged(std::span<const GroupNumber> groups) {
    const auto is_over = [this](const Wait& wait) { return IsOver(wait); };
    for (const GroupNumber group : groups) {
      for (Wait& wait : waiting_.TakeIf(group, is_over)) Answer(wait);
    }
  }

  void FireTimers() {
    while (std::optional<Wait> wait = waiting_.TakeDue(context_.state.now.up)) Answer(*wait);
  }
  Uptime NextDue() const { return waiting_.NextDue(); }

 private:
  bool IsOver(const Wait& wait) const {
    const Group* group = context_.engine.groups().Find(wait.group);
    return group == nullptr || group->complete() || wait.is_ready(*group);
  }

  void Answer(Wait& wait) const { wait.answer(context_.engine.groups().Find(wait.group)); }

  const LoopContext& context_;
  Waitlist<GroupNumber, Wait> waiting_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_GROUP_WAITS_H_
