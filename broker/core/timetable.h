// The schedules. A tick commits with its task and with the time of the next, which only ever moves
// forward, so no restart or step of the clock repeats one.
#ifndef TENURE_BROKER_CORE_TIMETABLE_H_
#define TENURE_BROKER_CORE_TIMETABLE_H_

#include <absl/container/btree_map.h>
#include <absl/status/status.h>

#include <optional>
#include <string>

#include "broker/core/caps.h"
#include "broker/core/task_maker.h"
#include "broker/core/timer_queue.h"
#include "cron/cron.h"
#include "tenure/v1/admin.pb.h"

namespace tenure::broker {

class Timetable {
 public:
  Timetable(State& state, TaskMaker& maker, const Caps& caps);

  // Both are durable. The schedule is valid.
  absl::Status Set(const v1::Schedule& schedule);
  bool Delete(const std::string& name);

  bool Has(const std::string& name) const { return entries_.contains(name); }
  size_t size() const { return entries_.size(); }
  v1::ScheduleStatus Describe(const std::string& name) const;
  std::vector<std::string> NamesAfter(const std::string& name, size_t most) const;

  // Acts on one tick that is due. False if none is.
  bool FireTimer();
  WallTime NextDue() const { return timers_.NextDue(); }

  size_t MemoryBytes() const { return memory_bytes_; }

 private:
  struct Entry {
    stored::Setting row;
    // An error if the zone has gone from this machine since the schedule was set.
    absl::StatusOr<Cron> cron;
  };

  Entry& Load(stored::Setting row);
  void Arm(Entry& entry, WallTime next);
  WallTime TickAfter(const Entry& entry, WallTime last_tick) const;
  absl::Status Submit(stored::ScheduleSetting& setting, WallTime tick);

  State& state_;
  TaskMaker& maker_;
  const Caps& caps_;
  absl::btree_map<std::string, Entry> entries_;
  TimerQueue<WallTime, std::string> timers_;
  size_t memory_bytes_ = 0;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_TIMETABLE_H_
