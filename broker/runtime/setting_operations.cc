// The calls that change and list queues, limits and schedules.
#include <absl/container/btree_set.h>
#include <absl/strings/str_cat.h>

#include "broker/runtime/operations.h"
#include "proto/status_macros.h"

namespace tenure::broker {
namespace {

absl::Status CheckRoomForSetting(Engine& engine, bool exists) {
  const size_t settings =
      engine.queues().configured() + engine.limits().configured() + engine.timetable().size();
  if (exists || settings < kMaxSettings) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrCat("the namespace has its limit of ", kMaxSettings, " settings"));
}

LimitKey KeyOf(const v1::LimitName& name) { return {name.name(), name.key()}; }

v1::Queue DescribeQueue(Engine& engine, const Tallies& finished, const std::string& name) {
  v1::Queue shown;
  shown.set_name(name);
  v1::QueueSettings& settings = *shown.mutable_settings();
  if (Queue* queue = engine.queues().Find(name)) {
    settings = queue->settings;
    shown.set_waiting(queue->CountIn(v1::TASK_STATE_WAITING));
    shown.set_ready(queue->CountIn(v1::TASK_STATE_READY));
    shown.set_running(queue->CountIn(v1::TASK_STATE_RUNNING));
    shown.set_workers(queue->subscribers.size());
  }
  if (const auto tally = finished.find(name); tally != finished.end()) {
    shown.set_succeeded(tally->second[v1::TASK_STATE_SUCCEEDED]);
    shown.set_failed(tally->second[v1::TASK_STATE_FAILED]);
    shown.set_cancelled(tally->second[v1::TASK_STATE_CANCELLED]);
  }
  return shown;
}

absl::StatusOr<v1::UpdateQueueResponse> UpdateQueue(const LoopContext& context,
                                                    const v1::UpdateQueueRequest& request) {
  Engine& engine = context.engine;
  TENURE_RETURN_IF_ERROR(CheckRoomForSetting(engine, engine.queues().HasSettings(request.name())));
  for (const v1::LimitUse& use : request.settings().defaults().limits()) {
    TENURE_RETURN_IF_ERROR(engine.limits().CheckUse(use));
  }
  engine.queues().Update(request.name(), request.settings());
  v1::UpdateQueueResponse response;
  *response.mutable_queue() =
      DescribeQueue(engine, context.journal.CountFinished(), request.name());
  return response;
}

absl::StatusOr<v1::UpdateLimitResponse> UpdateLimit(Engine& engine,
                                                    const v1::UpdateLimitRequest& request) {
  const LimitKey key = KeyOf(request.name());
  TENURE_RETURN_IF_ERROR(CheckRoomForSetting(engine, engine.limits().HasSettings(key)));
  TENURE_RETURN_IF_ERROR(engine.limits().Update(key, request.settings()));
  v1::UpdateLimitResponse response;
  *response.mutable_limit() = engine.limits().Describe(key);
  return response;
}

absl::StatusOr<v1::SetScheduleResponse> SetSchedule(Engine& engine, const v1::Schedule& schedule) {
  TENURE_RETURN_IF_ERROR(CheckRoomForSetting(engine, engine.timetable().Has(schedule.name())));
  TENURE_RETURN_IF_ERROR(engine.timetable().Set(schedule));
  v1::SetScheduleResponse response;
  *response.mutable_status() = engine.timetable().Describe(schedule.name());
  return response;
}

}  // namespace

void Perform(Loop& loop, const v1::UpdateQueueRequest& request,
             const Reply<v1::UpdateQueueResponse>& reply) {
  reply.AfterCommit(loop.context(), UpdateQueue(loop.context(), request));
}

void Perform(Loop& loop, const v1::ListQueuesRequest& request,
             const Reply<v1::ListQueuesResponse>& reply) {
  Engine& engine = loop.context().engine;
  const Tallies finished = loop.context().journal.CountFinished();
  absl::btree_set<std::string> names;
  const auto gather = [&](const auto& queues) {
    auto each = queues.upper_bound(request.after());
    for (size_t taken = 0; each != queues.end() && taken < kMaxListed; ++each, ++taken) {
      names.insert(each->first);
    }
  };
  if (request.name().empty()) {
    gather(engine.queues().all());
    gather(finished);
  } else {
    names.insert(request.name());
  }
  v1::ListQueuesResponse response;
  for (const std::string& name : names) {
    if (response.queues_size() < int{kMaxListed})
      *response.add_queues() = DescribeQueue(engine, finished, name);
  }
  reply.AfterCommit(loop.context(), std::move(response));
}

void Perform(Loop& loop, const v1::UpdateLimitRequest& request,
             const Reply<v1::UpdateLimitResponse>& reply) {
  reply.AfterCommit(loop.context(), UpdateLimit(loop.context().engine, request));
}

void Perform(Loop& loop, const v1::DeleteLimitRequest& request,
             const Reply<v1::DeleteLimitResponse>& reply) {
  v1::DeleteLimitResponse response;
  response.set_deleted(loop.context().engine.limits().Delete(KeyOf(request.name())));
  reply.AfterCommit(loop.context(), std::move(response));
}

void Perform(Loop& loop, const v1::ListLimitsRequest& request,
             const Reply<v1::ListLimitsResponse>& reply) {
  const LimitTable& limits = loop.context().engine.limits();
  v1::ListLimitsResponse response;
  for (const LimitKey& key : limits.KeysAfter(KeyOf(request.after()), kMaxListed)) {
    *response.add_limits() = limits.Describe(key);
  }
  reply.AfterCommit(loop.context(), std::move(response));
}

void Perform(Loop& loop, const v1::SetScheduleRequest& request,
             const Reply<v1::SetScheduleResponse>& reply) {
  reply.AfterCommit(loop.context(), SetSchedule(loop.context().engine, request.schedule()));
}

void Perform(Loop& loop, const v1::DeleteScheduleRequest& request,
             const Reply<v1::DeleteScheduleResponse>& reply) {
  v1::DeleteScheduleResponse response;
  response.set_deleted(loop.context().engine.timetable().Delete(request.name()));
  reply.AfterCommit(loop.context(), std::move(response));
}

void Perform(Loop& loop, const v1::ListSchedulesRequest& request,
             const Reply<v1::ListSchedulesResponse>& reply) {
  const Timetable& timetable = loop.context().engine.timetable();
  v1::ListSchedulesResponse response;
  for (const std::string& name : timetable.NamesAfter(request.after(), kMaxListed)) {
    *response.add_schedules() = timetable.Describe(name);
  }
  reply.AfterCommit(loop.context(), std::move(response));
}

}  // namespace tenure::broker
