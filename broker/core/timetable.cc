#include "broker/core/timetable.h"

#include <absl/strings/str_cat.h>
#include <absl/time/time.h>

#include <algorithm>

#include "proto/status_macros.h"

namespace tenure::broker {
namespace {

constexpr std::chrono::minutes kMissedAfter{1};

TaskId LastTaskOf(const stored::ScheduleSetting& setting) {
  return {Incarnation{setting.last_task().incarnation()},
          TaskNumber{setting.last_task().first_task()}};
}

bool SameTiming(const v1::Schedule& a, const v1::Schedule& b) {
  return a.cron() == b.cron() && a.zone() == b.zone() &&
         FromProto(a.interval()) == FromProto(b.interval());
}

size_t ScheduleMemoryBytes(const v1::Schedule& schedule) { return 1024 + schedule.ByteSizeLong(); }

void SetHeader(v1::NewTask& task, const std::string& name, std::string value) {
  auto& headers = *task.mutable_headers();
  const auto same = std::find_if(headers.begin(), headers.end(),
                                 [&](const v1::Header& header) { return header.name() == name; });
  v1::Header& header = same != headers.end() ? *same : *headers.Add();
  header.set_name(name);
  header.set_value(std::move(value));
}

}  // namespace

Timetable::Timetable(State& state, TaskMaker& maker, const Caps& caps)
    : state_(state), maker_(maker), caps_(caps) {
  for (const stored::Setting& row : state.loaded_settings) {
    if (!row.has_schedule()) continue;
    Load(row);
    timers_.Add(FromStored(row.schedule().next_at(), kNever), row.schedule().schedule().name());
  }
}

Timetable::Entry& Timetable::Load(stored::Setting row) {
  const v1::Schedule& schedule = row.schedule().schedule();
  memory_bytes_ += ScheduleMemoryBytes(schedule);
  Entry& entry = entries_[schedule.name()];
  if (schedule.has_cron()) entry.cron = Cron::Parse(schedule.cron(), schedule.zone());
  entry.row = std::move(row);
  return entry;
}

absl::Status Timetable::Set(const v1::Schedule& schedule) {
  NewTasks trial;
  *trial.Add() = schedule.task();
  TENURE_RETURN_IF_ERROR(maker_.Check(trial, {}, {}));

  stored::Setting row;
  if (const auto old = entries_.find(schedule.name()); old != entries_.end()) row = old->second.row;
  const bool keeps_time =
      Delete(schedule.name()) && SameTiming(row.schedule().schedule(), schedule);
  const WallTime old_tick = FromStored(row.schedule().next_at(), kNever);
  *row.mutable_schedule()->mutable_schedule() = schedule;
  Entry& entry = Load(std::move(row));
  Arm(entry, keeps_time ? old_tick : TickAfter(entry, state_.now.wall));
  return absl::OkStatus();
}

bool Timetable::Delete(const std::string& name) {
  const auto entry = entries_.extract(name);
  if (!entry) return false;
  const stored::ScheduleSetting& setting = entry.mapped().row.schedule();
  timers_.Remove(FromStored(setting.next_at(), kNever), name);
  memory_bytes_ -= ScheduleMemoryBytes(setting.schedule());
  state_.SaveSetting("s" + name, nullptr);
  return true;
}

void Timetable::Arm(Entry& entry, WallTime next) {
  const std::string& name = entry.row.schedule().schedule().name();
  entry.row.mutable_schedule()->set_next_at(ToStored(next));
  timers_.Add(next, name);
  state_.SaveSetting("s" + name, &entry.row);
}

// The first tick that is after now. Intervals keep in step with `last_tick`.
WallTime Timetable::TickAfter(const Entry& entry, WallTime last_tick) const {
  const WallTime now = state_.now.wall;
  const v1::Schedule& schedule = entry.row.schedule().schedule();
  if (schedule.has_interval()) {
    const Duration interval = ToDuration(schedule.interval());
    return last_tick + ((now - last_tick) / interval + 1) * interval;
  }
  if (!entry.cron.ok()) return now + kMissedAfter;
  const auto next = entry.cron->NextAfter(std::chrono::floor<std::chrono::seconds>(now));
  return next ? *next : kNever;
}

bool Timetable::FireTimer() {
  const std::optional<std::string> name = timers_.PopDue(state_.now.wall);
  if (!name) return false;
  Entry& entry = entries_.at(*name);
  stored::ScheduleSetting& setting = *entry.row.mutable_schedule();
  const WallTime tick = FromStored(setting.next_at());
  const bool is_unreadable = setting.schedule().has_cron() && !entry.cron.ok();
  setting.set_last_skip(
      std::string((is_unreadable ? entry.cron.status() : Submit(setting, tick)).message()));
  Arm(entry, TickAfter(entry, tick));
  return true;
}

absl::Status Timetable::Submit(stored::ScheduleSetting& setting, WallTime tick) {
  const v1::Schedule& schedule = setting.schedule();
  if (schedule.skip_missed() && state_.now.wall - tick > kMissedAfter) {
    return absl::AbortedError("the tick was missed");
  }
  if (!schedule.allow_overlap() && setting.has_last_task() &&
      state_.tasks.Find(LastTaskOf(setting))) {
    return absl::AbortedError("the last tick's task was unfinished");
  }
  const auto batch = std::make_shared<NewTasks>();
  v1::NewTask& task = *batch->Add() = schedule.task();
  SetHeader(task, "tenure-schedule", schedule.name());
  SetHeader(task, "tenure-tick",
            absl::FormatTime("%Y-%m-%dT%H:%M:%E*SZ", absl::FromChrono(tick), absl::UTCTimeZone()));
  TENURE_RETURN_IF_ERROR(maker_.Check(*batch, {}, {}));
  for (const Caps::Need& need : caps_.NeedsOf(*batch, {})) {
    if (!caps_.Fits(need)) return caps_.WhyNot(need);
  }
  const TaskId id = maker_.Add(*batch, {}, {}).front().id;
  maker_.Flush({});
  state_.changes().messages.push_back(batch);
  setting.mutable_last_task()->set_incarnation(Raw(id.incarnation));
  setting.mutable_last_task()->set_first_task(Raw(id.number));
  return absl::OkStatus();
}

v1::ScheduleStatus Timetable::Describe(const std::string& name) const {
  const stored::ScheduleSetting& setting = entries_.at(name).row.schedule();
  v1::ScheduleStatus shown;
  *shown.mutable_schedule() = setting.schedule();
  shown.mutable_schedule()->mutable_task()->clear_payload();
  if (setting.next_at() != 0) ToProto(FromStored(setting.next_at()), shown.mutable_next_time());
  if (setting.has_last_task()) shown.set_last_task_id(FormatTaskId(LastTaskOf(setting)));
  shown.set_last_skip(setting.last_skip());
  return shown;
}

std::vector<std::string> Timetable::NamesAfter(const std::string& name, size_t most) const {
  std::vector<std::string> names;
  for (auto entry = entries_.upper_bound(name); entry != entries_.end() && names.size() < most;
       ++entry) {
    names.push_back(entry->first);
  }
  return names;
}

}  // namespace tenure::broker
