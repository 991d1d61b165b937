#include "broker/core/tethers.h"

#include "proto/limits.h"

namespace tenure::broker {

void Tethers::Update(TaskNumber task, int more_callers) {
  Tether& tether = tethers_[task];
  timers_.Remove(tether.cancel_at, task);
  if (const TaskRef live = state_.tasks.Find(task); !live || live->ended() || !live->tethered) {
    tethers_.erase(task);
    return;
  }
  tether.callers += more_callers;
  tether.cancel_at = tether.callers > 0 ? Uptime::max() : state_.now.up + kDefaultLeasePeriod;
  timers_.Add(tether.cancel_at, task);
}

bool Tethers::FireTimer() {
  const std::optional<TaskNumber> number = timers_.PopDue(state_.now.up);
  if (!number) return false;
  tethers_.erase(*number);
  if (const TaskRef task = state_.tasks.Find(*number); task && task->tethered) {
    lifecycle_.End(task, v1::END_REASON_CALLER_GONE);
  }
  return true;
}

}  // namespace tenure::broker
