#include "client/cpp/messages.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <optional>
#include <string>
#include <utility>

#include "proto/limits.h"
#include "proto/text.h"
#include "proto/time.h"

namespace tenure {
namespace {

// The public enums have the API's numbers, but for Backoff, which leaves out "unspecified".
static_assert(static_cast<int>(TaskState::kCancelled) == v1::TaskState_MAX);
static_assert(static_cast<int>(EndReason::kCallerGone) == v1::EndReason_MAX);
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
  if (options.priority != 0) out()->set_priority(options.priority);
  if (options.delay) ToProto(*options.delay, out()->mutable_delay());
  if (options.timeout) ToProto(*options.timeout, out()->mutable_timeout());
  if (options.deadline) ToProto(*options.deadline, out()->mutable_deadline());
  if (options.start_within) ToProto(*options.start_within, out()->mutable_start_within());
  if (options.at_most_once) out()->set_at_most_once(true);

  const RetryPolicy& retry = options.retry;
  const auto retry_out = [&out] { return out()->mutable_retry(); };
  if (retry.max_attempts != 0) retry_out()->set_max_attempts(retry.max_attempts);
  if (retry.max_lost_leases != 0) retry_out()->set_max_lost_leases(retry.max_lost_leases);
  if (retry.backoff != Backoff::kExponential) {
    retry_out()->set_backoff(EncodeBackoff(retry.backoff));
  }
  if (retry.initial_wait) ToProto(*retry.initial_wait, retry_out()->mutable_initial_wait());
  if (retry.max_wait) ToProto(*retry.max_wait, retry_out()->mutable_max_wait());
}

template <typename Message>
auto IfSet(bool set, const Message& message) {
  return set ? std::optional(FromProto(message)) : std::nullopt;
}

TaskOptions DecodeOptions(const v1::Task& task) {
  const v1::TaskOptions& options = task.options();
  const v1::RetryPolicy& retry = options.retry();
  return {
      .priority = options.priority(),
      .delay = IfSet(options.has_delay(), options.delay()),
      .timeout = IfSet(options.has_timeout(), options.timeout()),
      .deadline = IfSet(options.has_deadline(), options.deadline()),
      .start_within = IfSet(options.has_start_within(), options.start_within()),
      .retry = {.max_attempts = retry.max_attempts(),
                .max_lost_leases = retry.max_lost_leases(),
                .backoff = static_cast<Backoff>(std::max(retry.backoff() - 1, 0)),
                .initial_wait = IfSet(retry.has_initial_wait(), retry.initial_wait()),
                .max_wait = IfSet(retry.has_max_wait(), retry.max_wait())},
      .at_most_once = options.at_most_once(),
      .idempotency_key = task.idempotency_key(),
      .headers = sdk::Decode(task.headers()),
  };
}

template <typename Message>
Outcome DecodeOutcome(Message& message) {
  return {.state = static_cast<TaskState>(message.state()),
          .reason = static_cast<EndReason>(message.reason()),
          .result = std::move(*message.mutable_result()),
          .error = message.error()};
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

void Encode(std::string_view queue, std::string_view payload, const TaskOptions& options,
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
}

Outcome Decode(v1::Outcome& outcome) { return DecodeOutcome(outcome); }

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
  info.options = DecodeOptions(task);
  info.payload = std::move(*task.mutable_payload());
  return info;
}

Headers Decode(const google::protobuf::RepeatedPtrField<v1::Header>& headers) {
  Headers decoded;
  for (const v1::Header& header : headers) decoded.emplace_back(header.name(), header.value());
  return decoded;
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

}  // namespace sdk
}  // namespace tenure
