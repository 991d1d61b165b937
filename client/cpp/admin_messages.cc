#include "client/cpp/admin_messages.h"

#include <utility>

#include "client/cpp/messages.h"
#include "proto/status_macros.h"

namespace tenure::sdk {
namespace {

// The settings that a queue and a limit have in common.
template <typename Settings, typename Message>
void EncodeGate(const Settings& settings, Message* out) {
  if (settings.paused) out->set_paused(*settings.paused);
  if (settings.concurrency) out->set_concurrency(*settings.concurrency);
  if (!settings.rate) return;
  v1::Rate* rate = out->mutable_rate();
  rate->set_count(settings.rate->count);
  ToProto(settings.rate->per, rate->mutable_per());
  rate->set_burst(settings.rate->burst);
}

template <typename Settings, typename Message>
Settings DecodeGate(const Message& message) {
  Settings settings;
  if (message.has_paused()) settings.paused = message.paused();
  if (message.has_concurrency()) settings.concurrency = message.concurrency();
  if (!message.has_rate()) return settings;
  const v1::Rate& rate = message.rate();
  settings.rate = {.count = rate.count(), .burst = rate.burst()};
  if (rate.has_per()) settings.rate->per = FromProto(rate.per());
  return settings;
}

}  // namespace

void Encode(const TaskFilter& filter, v1::TaskFilter* out) {
  out->set_queue(filter.queue);
  for (const TaskState state : filter.states) out->add_states(static_cast<v1::TaskState>(state));
  out->set_group(filter.group);
  out->set_reason(static_cast<v1::EndReason>(filter.reason));
  for (const std::string& id : filter.task_ids) out->add_task_ids(id);
}

void Encode(const LimitName& name, v1::LimitName* out) {
  out->set_name(name.name);
  out->set_key(name.key);
}

void Encode(const LimitSettings& settings, v1::LimitSettings* out) { EncodeGate(settings, out); }

absl::Status Encode(const QueueSettings& settings, v1::QueueSettings* out) {
  EncodeGate(settings, out);
  if (settings.cap) out->set_cap(*settings.cap);
  if (settings.cap_per_key) out->set_cap_per_key(*settings.cap_per_key);
  if (!settings.defaults) return absl::OkStatus();
  v1::NewTask task;
  TENURE_RETURN_IF_ERROR(Encode("", "", *settings.defaults, &task));
  *out->mutable_defaults() = task.options();
  task.clear_options();
  if (task.ByteSizeLong() == 0) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "a queue's defaults can hold only a priority, times, retries and limits");
}

absl::Status Encode(const Schedule& schedule, v1::Schedule* out) {
  if (schedule.cron.empty() != schedule.interval.has_value()) {
    return absl::InvalidArgumentError("a schedule needs either a cron line or an interval");
  }
  out->set_name(schedule.name);
  if (schedule.interval) {
    ToProto(*schedule.interval, out->mutable_interval());
  } else {
    out->set_cron(schedule.cron);
  }
  out->set_zone(schedule.zone);
  out->set_allow_overlap(schedule.allow_overlap);
  out->set_skip_missed(schedule.skip_missed);
  const NewTask& task = schedule.task;
  return Encode(task.queue, task.payload, task.options, out->mutable_task());
}

QueueInfo Decode(const v1::Queue& queue) {
  const v1::QueueSettings& given = queue.settings();
  auto settings = DecodeGate<QueueSettings>(given);
  if (given.has_cap()) settings.cap = given.cap();
  if (given.has_cap_per_key()) settings.cap_per_key = given.cap_per_key();
  if (given.has_defaults()) settings.defaults = Decode(given.defaults());
  return {.name = queue.name(),
          .settings = std::move(settings),
          .waiting = queue.waiting(),
          .ready = queue.ready(),
          .running = queue.running(),
          .succeeded = queue.succeeded(),
          .failed = queue.failed(),
          .cancelled = queue.cancelled(),
          .workers = queue.workers()};
}

LimitInfo Decode(const v1::Limit& limit) {
  return {{limit.name().name(), limit.name().key()},
          DecodeGate<LimitSettings>(limit.settings()),
          limit.in_use(),
          limit.reserved(),
          limit.waiting()};
}

ScheduleInfo Decode(const v1::ScheduleStatus& status) {
  const v1::Schedule& schedule = status.schedule();
  const v1::NewTask& task = schedule.task();
  return {{.name = schedule.name(),
           .cron = schedule.cron(),
           .zone = schedule.zone(),
           .interval = IfSet(schedule.has_interval(), schedule.interval()),
           .task = {task.queue(), task.payload(), DecodeOptions(task)},
           .allow_overlap = schedule.allow_overlap(),
           .skip_missed = schedule.skip_missed()},
          IfSet(status.has_next_time(), status.next_time()),
          status.last_task_id(),
          status.last_skip()};
}

WorkerInfo Decode(const v1::Worker& worker) {
  return {.id = worker.id(),
          .connected = worker.connected(),
          .queues = Decode(worker.queues()),
          .slots = worker.slots(),
          .leases = worker.leases(),
          .task_ids = Decode(worker.task_ids()),
          .silent_for = FromProto(worker.silent_for()),
          .lease_period = FromProto(worker.lease_period())};
}

}  // namespace tenure::sdk
