#include "broker/service/operation_rules.h"

#include <absl/strings/str_cat.h>

#include "broker/journal/events.h"
#include "cron/cron.h"
#include "proto/limits.h"
#include "proto/status_macros.h"
#include "proto/text.h"
#include "proto/time.h"
#include "proto/validation.h"

namespace tenure::broker {
namespace {

absl::Status Require(bool holds, const char* rule) {
  return holds ? absl::OkStatus() : absl::InvalidArgumentError(rule);
}

absl::Status CheckPositive(const char* what, bool set, const google::protobuf::Duration& duration) {
  TENURE_RETURN_IF_ERROR(ValidateDuration(what, duration));
  if (!set || FromProto(duration).count() > 0) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(what, " must be above zero"));
}

absl::Status CheckOptionalQueue(const std::string& queue) {
  return queue.empty() ? absl::OkStatus() : ValidateName("queue name", queue);
}

absl::Status CheckStates(const google::protobuf::RepeatedField<int>& states) {
  for (const int state : states) {
    TENURE_RETURN_IF_ERROR(
        Require(state != 0 && v1::TaskState_IsValid(state), "a state in the filter is unknown"));
  }
  return absl::OkStatus();
}

absl::Status CheckFilter(const v1::TaskFilter& filter) {
  TENURE_RETURN_IF_ERROR(CheckOptionalQueue(filter.queue()));
  TENURE_RETURN_IF_ERROR(CheckStates(filter.states()));
  return ValidateCount("IDs", filter.task_ids_size(), kMaxItemsPerMessage);
}

absl::Status CheckRate(const v1::Rate& rate) {
  TENURE_RETURN_IF_ERROR(Require(rate.count() != 0 || rate.burst() == 0, "a burst needs a rate"));
  return CheckPositive("a rate's period", rate.has_per(), rate.per());
}

absl::Status NotACursor(const std::string& text) {
  return absl::InvalidArgumentError(
      absl::StrCat(Quoted(text), " is not a cursor that this call gave"));
}

}  // namespace

absl::Status CheckRules(const v1::CreateGroupRequest& request) {
  TENURE_RETURN_IF_ERROR(ValidateName("group name", request.name()));
  return CheckPositive("deadline", request.has_deadline(), request.deadline());
}

absl::Status CheckRules(const v1::GetGroupRequest& request) {
  return ValidateDuration("wait", request.wait());
}

absl::Status CheckRules(const v1::ListMembersRequest& request) {
  TENURE_RETURN_IF_ERROR(Require(v1::MemberOrder_IsValid(request.order()), "the order is unknown"));
  TENURE_RETURN_IF_ERROR(ValidateCount("members at once", request.limit(), kMaxItemsPerMessage));
  return ValidateDuration("wait", request.wait());
}

absl::Status CheckRules(const v1::ListTasksRequest& request) {
  if (!request.cursor().empty() && !ParseTaskId(request.cursor()))
    return NotACursor(request.cursor());
  TENURE_RETURN_IF_ERROR(ValidateCount("tasks to a page", request.limit(), kMaxListed));
  return CheckFilter(request.filter());
}

absl::Status CheckRules(const v1::ChangeTasksRequest& request) {
  TENURE_RETURN_IF_ERROR(
      Require(request.has_filter(), "a filter is required; an empty one matches every task"));
  TENURE_RETURN_IF_ERROR(Require(request.action() != 0 && v1::TaskAction_IsValid(request.action()),
                                 "an action is required"));
  return CheckFilter(request.filter());
}

absl::Status CheckRules(const v1::UpdateQueueRequest& request) {
  TENURE_RETURN_IF_ERROR(ValidateName("queue name", request.name()));
  TENURE_RETURN_IF_ERROR(CheckRate(request.settings().rate()));
  return Validate(request.settings().defaults());
}

absl::Status CheckRules(const v1::ListQueuesRequest& request) {
  return CheckOptionalQueue(request.name());
}

absl::Status CheckRules(const v1::UpdateLimitRequest& request) {
  TENURE_RETURN_IF_ERROR(ValidateLimitName(request.name().name(), request.name().key()));
  return CheckRate(request.settings().rate());
}

absl::Status CheckRules(const v1::SetScheduleRequest& request) {
  const v1::Schedule& schedule = request.schedule();
  const v1::NewTask& task = schedule.task();
  TENURE_RETURN_IF_ERROR(ValidateName("schedule name", schedule.name()));
  TENURE_RETURN_IF_ERROR(
      ValidateSize("a schedule's task", task.ByteSizeLong(), kMaxScheduledTaskBytes));
  TENURE_RETURN_IF_ERROR(Require(task.idempotency_key().empty() && task.after().empty(),
                                 "a schedule's task can't have an idempotency key or inputs"));
  TENURE_RETURN_IF_ERROR(Validate(task));
  if (schedule.has_cron()) return Cron::Parse(schedule.cron(), schedule.zone()).status();
  TENURE_RETURN_IF_ERROR(
      Require(schedule.has_interval(), "a schedule needs a cron line or an interval"));
  TENURE_RETURN_IF_ERROR(
      Require(schedule.zone().empty(), "a zone goes with a cron line, not an interval"));
  TENURE_RETURN_IF_ERROR(ValidateDuration("interval", schedule.interval()));
  return Require(FromProto(schedule.interval()) >= kMinScheduleInterval,
                 "an interval must be at least 100ms");
}

absl::Status CheckRules(const v1::GetMailboxRequest& request) {
  TENURE_RETURN_IF_ERROR(Require(!request.mailbox().empty(), "mailbox is empty"));
  return ValidateKey("mailbox", request.mailbox());
}

absl::Status CheckRules(const v1::WatchRequest& request) {
  if (!request.cursor().empty() && !EventCursor::Parse(request.cursor()))
    return NotACursor(request.cursor());
  TENURE_RETURN_IF_ERROR(CheckOptionalQueue(request.queue()));
  return CheckStates(request.states());
}

}  // namespace tenure::broker
