#include "client/cpp/messages.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "proto/limits.h"
#include "proto/status_macros.h"
#include "proto/text.h"
#include "proto/time.h"

namespace tenure {
namespace {

// The public enums have the API's numbers, but for Backoff, which leaves out "unspecified".
static_assert(static_cast<int>(TaskState::kCancelled) == v1::TaskState_MAX);
static_assert(static_cast<int>(EndReason::kParentEnded) == v1::EndReason_MAX);
static_assert(static_cast<int>(AttemptOutcome::kStopped) == v1::ATTEMPT_OUTCOME_STOPPED);
static_assert(static_cast<int>(Backoff::kFixed) + 1 == v1::Backoff_MAX);

v1::Backoff EncodeBackoff(Backoff backoff) {
  return static_cast<v1::Backoff>(static_cast<int>(backoff) + 1);
}

std::string ShortName(const std::string& name, std::string_view prefix) {
  return name.empty() ? "unknown" : absl::AsciiStrToLower(name.substr(prefix.size()));
}

// Touches only what is set, so that a task with no options has no message for them.
void EncodeOptions(const TaskOptions& options, v1::NewTask* task) {
  const auto out = [task] { return task->mutable_options(); };
  if (options.priority) out()->set_priority(*options.priority);
  if (options.delay) ToProto(*options.delay, out()->mutable_delay());
  if (options.timeout) ToProto(*options.timeout, out()->mutable_timeout());
  if (options.deadline) ToProto(*options.deadline, out()->mutable_deadline());
  if (options.start_within) ToProto(*options.start_within, out()->mutable_start_within());
  if (options.at_most_once) out()->set_at_most_once(true);
  for (const LimitUse& use : options.limits) {
    v1::LimitUse* limit = out()->add_limits();
    limit->set_name(use.name);
    limit->set_key(use.key);
    if (use.weight > 1) limit->set_weight(use.weight);
  }

  const RetryPolicy& retry = options.retry;
  const auto retry_out = [&out] { return out()->mutable_retry(); };
  if (retry.max_attempts != 0) retry_out()->set_max_attempts(retry.max_attempts);
  if (retry.max_lost_leases != 0) retry_out()->set_max_lost_leases(retry.max_lost_leases);
  if (retry.backoff) retry_out()->set_backoff(EncodeBackoff(*retry.backoff));
  if (retry.initial_wait) ToProto(*retry.initial_wait, retry_out()->mutable_initial_wait());
  if (retry.max_wait) ToProto(*retry.max_wait, retry_out()->mutable_max_wait());
}

absl::Status EncodeInputs(const std::vector<Input>& inputs, v1::NewTask* task) {
  for (const Input& input : inputs) {
    if (input.place_in_batch()) {
      task->add_after()->set_batch_index(*input.place_in_batch());
      continue;
    }
    absl::StatusOr<std::string> id = input.Id();
    if (!id.ok()) {
      return absl::FailedPreconditionError(
          absl::StrCat("input ", task->after_size() + 1, " has no ID: ", id.status().message()));
    }
    task->add_after()->set_task_id(*std::move(id));
  }
  return absl::OkStatus();
}

// All but the inputs, of a Task or a NewTask.
template <typename Message>
TaskOptions DecodeSharedOptions(const Message& task) {
  TaskOptions options = sdk::Decode(task.options());
  options.idempotency_key = task.idempotency_key();
  options.headers = sdk::Decode(task.headers());
  options.group = task.group();
  options.run_regardless = task.run_regardless();
  options.mailbox = task.mailbox();
  options.fairness_key = task.fairness_key();
  return options;
}

}  // namespace

std::string Name(TaskState state) {
  return ShortName(v1::TaskState_Name(static_cast<int>(state)), "TASK_STATE_");
}

std::string Name(EndReason reason) {
  if (reason == EndReason::kNone) return "";
  return ShortName(v1::EndReason_Name(static_cast<int>(reason)), "END_REASON_");
}

std::string Name(AttemptOutcome outcome) {
  if (outcome == AttemptOutcome::kRunning) return "running";
  return ShortName(v1::AttemptOutcome_Name(static_cast<int>(outcome)), "ATTEMPT_OUTCOME_");
}

std::string Name(Backoff backoff) {
  return ShortName(v1::Backoff_Name(EncodeBackoff(backoff)), "BACKOFF_");
}

absl::Status Outcome::ToStatus() const {
  if (succeeded()) return absl::OkStatus();
  if (!ended()) return absl::DeadlineExceededError("the task is not finished yet");
  const bool failed = state == TaskState::kFailed;
  return {failed ? absl::StatusCode::kAborted : absl::StatusCode::kCancelled,
          absl::StrCat(failed ? "the task failed (" : "the task was cancelled (", Name(reason),
                       error.empty() ? ")" : "): ", error)};
}

namespace sdk {

absl::Status Encode(std::string_view queue, std::string_view payload, const TaskOptions& options,
                    v1::NewTask* out) {
  // Unlike the setters, these reuse the strings' memory.
  out->mutable_queue()->assign(queue);
  out->mutable_payload()->assign(payload);
  EncodeOptions(options, out);
  if (!options.idempotency_key.empty()) out->set_idempotency_key(options.idempotency_key);
  for (const auto& [name, value] : options.headers) {
    v1::Header* header = out->add_headers();
    header->set_name(name);
    header->set_value(value);
  }
  if (!options.group.empty()) out->mutable_group()->assign(options.group);
  if (!options.mailbox.empty()) out->mutable_mailbox()->assign(options.mailbox);
  if (!options.fairness_key.empty()) out->mutable_fairness_key()->assign(options.fairness_key);
  out->set_run_regardless(options.run_regardless);
  return EncodeInputs(options.after, out);
}

void Encode(const GroupCounts& counts, v1::GroupCounts* out) {
  out->set_total(counts.total);
  out->set_succeeded(counts.succeeded);
  out->set_failed(counts.failed);
  out->set_cancelled(counts.cancelled);
}

TaskInfo Decode(v1::Task& task) {
  TaskInfo info{DecodeOutcome(task)};
  info.id = task.id();
  info.queue = task.queue();
  for (const v1::Attempt& attempt : task.attempts()) {
    info.attempts.push_back({.number = attempt.number(),
                             .worker = attempt.worker(),
                             .start_time = FromProto(attempt.start_time()),
                             .end_time = IfSet(attempt.has_end_time(), attempt.end_time()),
                             .outcome = static_cast<AttemptOutcome>(attempt.outcome()),
                             .error = attempt.error()});
  }
  info.submit_time = FromProto(task.submit_time());
  info.ready_time = IfSet(task.has_ready_time(), task.ready_time());
  info.end_time = IfSet(task.has_end_time(), task.end_time());
  info.options = DecodeSharedOptions(task);
  info.options.after.assign(task.after().begin(), task.after().end());
  if (task.has_progress()) info.progress = Decode(task.progress());
  info.payload = std::move(*task.mutable_payload());
  return info;
}

Headers Decode(const google::protobuf::RepeatedPtrField<v1::Header>& headers) {
  Headers decoded;
  for (const v1::Header& header : headers) decoded.emplace_back(header.name(), header.value());
  return decoded;
}

std::vector<std::string> Decode(const google::protobuf::RepeatedPtrField<std::string>& strings) {
  return {strings.begin(), strings.end()};
}

TaskOptions Decode(const v1::TaskOptions& options) {
  const v1::RetryPolicy& retry = options.retry();
  TaskOptions decoded = {
      .delay = IfSet(options.has_delay(), options.delay()),
      .timeout = IfSet(options.has_timeout(), options.timeout()),
      .deadline = IfSet(options.has_deadline(), options.deadline()),
      .start_within = IfSet(options.has_start_within(), options.start_within()),
      .retry = {.max_attempts = retry.max_attempts(),
                .max_lost_leases = retry.max_lost_leases(),
                .initial_wait = IfSet(retry.has_initial_wait(), retry.initial_wait()),
                .max_wait = IfSet(retry.has_max_wait(), retry.max_wait())},
      .at_most_once = options.at_most_once(),
  };
  if (options.has_priority()) decoded.priority = options.priority();
  if (retry.backoff() != v1::BACKOFF_UNSPECIFIED) {
    decoded.retry.backoff = static_cast<Backoff>(retry.backoff() - 1);
  }
  for (const v1::LimitUse& use : options.limits()) {
    decoded.limits.push_back({use.name(), use.key(), std::max(use.weight(), 1U)});
  }
  return decoded;
}

TaskOptions DecodeOptions(const v1::NewTask& task) { return DecodeSharedOptions(task); }

Progress Decode(const v1::Progress& progress) {
  return {progress.done(), progress.total(), progress.message(), progress.log_tail(),
          progress.log_bytes()};
}

GroupInfo Decode(const v1::Group& group) {
  const v1::GroupCounts& counts = group.counts();
  return {.name = group.name(),
          .id = group.id(),
          .parent = group.parent(),
          .sealed = group.sealed(),
          .complete = group.complete(),
          .cancel_reason = static_cast<EndReason>(group.cancel_reason()),
          .counts = {counts.total(), counts.succeeded(), counts.failed(), counts.cancelled()},
          .create_time = FromProto(group.create_time()),
          .deadline = IfSet(group.has_deadline(), group.deadline()),
          .complete_time = IfSet(group.has_complete_time(), group.complete_time())};
}

absl::Status ValidateStrings(const google::protobuf::Message& message) {
  using Field = google::protobuf::FieldDescriptor;
  const google::protobuf::Reflection& values = *message.GetReflection();
  std::vector<const Field*> fields;
  values.ListFields(message, &fields);
  for (const Field* field : fields) {
    const bool list = field->is_repeated();
    for (int i = 0; i < (list ? values.FieldSize(message, field) : 1); ++i) {
      if (field->type() == Field::TYPE_MESSAGE) {
        TENURE_RETURN_IF_ERROR(ValidateStrings(list ? values.GetRepeatedMessage(message, field, i)
                                                    : values.GetMessage(message, field)));
      }
      if (field->type() != Field::TYPE_STRING) continue;
      const std::string text =
          list ? values.GetRepeatedString(message, field, i) : values.GetString(message, field);
      if (IsUtf8(text)) continue;
      return absl::InvalidArgumentError(
          absl::StrCat(field->name(), " ", Quoted(text), " is not valid UTF-8"));
    }
  }
  return absl::OkStatus();
}

absl::Status ValidateTaskId(std::string_view id) {
  return !id.empty() && id.size() <= kMaxNameBytes && IsUtf8(id) ? absl::OkStatus()
                                                                 : NoSuchTask(id);
}

absl::Status NoSuchTask(std::string_view id) {
  return absl::NotFoundError(
      absl::StrCat("no task ", Quoted(id), ": it never was, or is past retention"));
}

absl::Status Refused(const absl::Status& cause) {
  return {cause.code(), absl::StrCat("refused: ", cause.message())};
}

absl::Status OutcomeUnknown(const absl::Status& cause) {
  return absl::UnknownError(absl::StrCat("outcome unknown: ", cause.message()));
}

absl::Status ClientDestroyed() {
  return absl::FailedPreconditionError("the client has been destroyed");
}

absl::Status WaitStopped() { return absl::CancelledError("the wait was stopped"); }

}  // namespace sdk
}  // namespace tenure
