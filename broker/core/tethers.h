// Cancels a task that was submitted by Run once nobody has waited for it for a lease period.
#ifndef TENURE_BROKER_CORE_TETHERS_H_
#define TENURE_BROKER_CORE_TETHERS_H_

#include <absl/container/flat_hash_map.h>

#include "broker/core/lifecycle.h"
#include "broker/core/state.h"
#include "broker/core/timer_queue.h"

namespace tenure::broker {

class Tethers {
 public:
  Tethers(State& state, Lifecycle& lifecycle) : state_(state), lifecycle_(lifecycle) {}

  // Starts the count-down of a tethered task that is new or just loaded.
  void Watch(TaskNumber task) { Update(task, 0); }

  // A caller begins or ceases to wait. Any other task than an unfinished, tethered one is ignored.
  void Attach(TaskNumber task) { Update(task, +1); }
  void Detach(TaskNumber task) { Update(task, -1); }

  // Cancels one task whose time is up. False if there is none.
  bool FireTimer();

  bool counting_down() const { return timers_.NextDue() != Uptime::max(); }

 private:
  struct Tether {
    int callers = 0;
    Uptime cancel_at = Uptime::max();
  };

  void Update(TaskNumber task, int more_callers);

  State& state_;
  Lifecycle& lifecycle_;
  absl::flat_hash_map<TaskNumber, Tether> tethers_;
  TimerQueue<Uptime, TaskNumber> timers_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_TETHERS_H_
