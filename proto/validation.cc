#include "proto/validation.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/time/time.h>

#include <algorithm>
#include <string>

#include "proto/limits.h"
#include "proto/status_macros.h"
#include "proto/text.h"
#include "proto/time.h"

namespace tenure {
namespace {

template <typename... Parts>
absl::Status Invalid(std::string_view what, const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(std::string(what), " ", parts...));
}

bool IsNameCharacter(char c) {
  return absl::ascii_isalnum(c) || c == '_' || c == '-' || c == '.' || c == ':' || c == '/';
}

absl::Status ValidateText(std::string_view what, std::string_view text) {
  return IsUtf8(text) ? absl::OkStatus() : Invalid(what, Quoted(text), " is not valid UTF-8");
}

absl::Status ValidateBetween(std::string_view what, const google::protobuf::Duration& duration,
                             std::chrono::nanoseconds least, std::chrono::nanoseconds most) {
  TENURE_RETURN_IF_ERROR(ValidateDuration(what, duration));
  if (FromProto(duration) >= least && FromProto(duration) <= most) return absl::OkStatus();
  const auto text = [](auto value) { return absl::FormatDuration(absl::FromChrono(value)); };
  return Invalid(what, "of ", text(FromProto(duration)), " is not between ", text(least), " and ",
                 text(most));
}

// A bound of zero would end every task, and people write it to mean "none".
absl::Status ValidateBound(std::string_view what, bool set,
                           const google::protobuf::Duration& duration) {
  if (!set) return absl::OkStatus();
  TENURE_RETURN_IF_ERROR(ValidateDuration(what, duration));
  if (FromProto(duration).count() > 0) return absl::OkStatus();
  return Invalid(what, "must be above zero; leave it out to have none");
}

absl::Status ValidateRetry(const v1::RetryPolicy& retry) {
  TENURE_RETURN_IF_ERROR(ValidateCount("attempts", retry.max_attempts(), kMaxAttempts));
  TENURE_RETURN_IF_ERROR(ValidateCount("lost leases", retry.max_lost_leases(), kMaxLostLeases));
  if (!v1::Backoff_IsValid(retry.backoff())) {
    return Invalid("backoff", static_cast<int>(retry.backoff()), " is not a known kind");
  }
  TENURE_RETURN_IF_ERROR(ValidateDuration("initial backoff", retry.initial_wait()));
  return ValidateDuration("maximum backoff", retry.max_wait());
}

absl::Status ValidateLimits(const google::protobuf::RepeatedPtrField<v1::LimitUse>& limits) {
  TENURE_RETURN_IF_ERROR(ValidateCount("limits", limits.size(), kMaxLimitsPerTask));
  for (auto use = limits.begin(); use != limits.end(); ++use) {
    TENURE_RETURN_IF_ERROR(ValidateLimitName(use->name(), use->key()));
    const auto same = [&](const v1::LimitUse& other) {
      return other.name() == use->name() && other.key() == use->key();
    };
    if (std::any_of(limits.begin(), use, same)) {
      return Invalid("limit", Quoted(use->name()), " is given twice with the same key");
    }
  }
  return absl::OkStatus();
}

// `place` is the task's in its batch.
absl::Status ValidateInputs(const v1::NewTask& task, uint32_t place) {
  TENURE_RETURN_IF_ERROR(ValidateCount("inputs", task.after_size(), kMaxInputs));
  for (const v1::Input& input : task.after()) {
    if (input.has_task_id()) {
      TENURE_RETURN_IF_ERROR(ValidateKey("an input's ID", input.task_id()));
    } else if (!input.has_batch_index() || input.batch_index() >= place) {
      return Invalid("an input", "must be a task's ID, or an earlier place in the same batch");
    }
  }
  return absl::OkStatus();
}

absl::Status ValidateHeaders(const google::protobuf::RepeatedPtrField<v1::Header>& headers) {
  TENURE_RETURN_IF_ERROR(ValidateCount("headers", headers.size(), kMaxHeaders));
  size_t bytes = 0;
  for (const v1::Header& header : headers) bytes += header.name().size() + header.value().size();
  TENURE_RETURN_IF_ERROR(ValidateSize("header text", bytes, kMaxHeaderBytes));
  for (auto header = headers.begin(); header != headers.end(); ++header) {
    if (header->name().empty()) return Invalid("header name", "is empty");
    TENURE_RETURN_IF_ERROR(ValidateText("header name", header->name()));
    TENURE_RETURN_IF_ERROR(ValidateText("header value", header->value()));
    const auto same_name = [&](const v1::Header& other) { return other.name() == header->name(); };
    if (std::any_of(headers.begin(), header, same_name)) {
      return Invalid("header", Quoted(header->name()), " is given twice");
    }
  }
  return absl::OkStatus();
}

absl::Status ValidateTask(const v1::NewTask& task, uint32_t place) {
  TENURE_RETURN_IF_ERROR(ValidateName("queue name", task.queue()));
  TENURE_RETURN_IF_ERROR(ValidateSize("payload", task.payload().size(), kMaxPayloadBytes));
  if (task.has_options()) TENURE_RETURN_IF_ERROR(Validate(task.options()));
  if (!task.headers().empty()) TENURE_RETURN_IF_ERROR(ValidateHeaders(task.headers()));
  if (!task.group().empty()) TENURE_RETURN_IF_ERROR(ValidateName("group name", task.group()));
  if (!task.after().empty()) TENURE_RETURN_IF_ERROR(ValidateInputs(task, place));
  if (!task.mailbox().empty()) TENURE_RETURN_IF_ERROR(ValidateKey("mailbox", task.mailbox()));
  if (!task.fairness_key().empty()) {
    TENURE_RETURN_IF_ERROR(ValidateKey("fairness key", task.fairness_key()));
  }
  if (task.idempotency_key().empty()) return absl::OkStatus();
  return ValidateKey("idempotency key", task.idempotency_key());
}

absl::Status ValidateTasks(const char* what,
                           const google::protobuf::RepeatedPtrField<v1::NewTask>& tasks) {
  TENURE_RETURN_IF_ERROR(ValidateCount("tasks", tasks.size(), kMaxItemsPerMessage));
  for (int i = 0; i < tasks.size(); ++i) {
    if (const absl::Status status = ValidateTask(tasks[i], i); !status.ok()) {
      return Invalid("task", i + 1, " of ", what, ": ", status.message());
    }
  }
  return absl::OkStatus();
}

absl::Status ValidateHello(const v1::Hello& hello) {
  TENURE_RETURN_IF_ERROR(ValidateName("worker ID", hello.worker_id()));
  if (hello.queues().empty()) return Invalid("a worker", "needs at least one queue");
  TENURE_RETURN_IF_ERROR(ValidateCount("queues", hello.queues_size(), kMaxQueuesPerWorker));
  for (const std::string& queue : hello.queues()) {
    TENURE_RETURN_IF_ERROR(ValidateName("queue name", queue));
  }
  TENURE_RETURN_IF_ERROR(
      ValidateCount("held leases", hello.held_leases_size(), kMaxItemsPerMessage));
  if (!hello.has_lease_period()) return absl::OkStatus();
  return ValidateBetween("lease period", hello.lease_period(), kMinLeasePeriod, kMaxLeasePeriod);
}

absl::Status ValidateReport(const v1::Report& report) {
  const v1::AttemptOutcome outcome = report.outcome();
  if (!v1::AttemptOutcome_IsValid(outcome) || outcome == v1::ATTEMPT_OUTCOME_UNSPECIFIED ||
      outcome == v1::ATTEMPT_OUTCOME_LOST) {
    return Invalid("outcome", static_cast<int>(outcome), " is not one that a worker can report");
  }
  if (!report.has_retry_after()) return absl::OkStatus();
  return ValidateDuration("retry_after", report.retry_after());
}

}  // namespace

absl::Status ValidateName(std::string_view what, std::string_view name) {
  if (name.empty()) return Invalid(what, "is empty");
  TENURE_RETURN_IF_ERROR(ValidateSize(what, name.size(), kMaxNameBytes));
  if (std::all_of(name.begin(), name.end(), IsNameCharacter)) return absl::OkStatus();
  return Invalid(what, Quoted(name), " may hold only ASCII letters, digits and _-.:/");
}

absl::Status ValidateSize(std::string_view what, size_t bytes, size_t limit_bytes) {
  if (bytes <= limit_bytes) return absl::OkStatus();
  return Invalid(what, "of ", bytes, " bytes is over the limit of ", limit_bytes, " bytes");
}

absl::Status ValidateCount(std::string_view what, size_t count, size_t limit) {
  if (count <= limit) return absl::OkStatus();
  return Invalid(absl::StrCat(count), std::string(what), " are over the limit of ", limit);
}

absl::Status ValidateDuration(std::string_view what, const google::protobuf::Duration& duration) {
  if (duration.seconds() < 0 || duration.nanos() < 0) return Invalid(what, "is negative");
  if (std::chrono::seconds(duration.seconds()) > kMaxDuration) {
    return Invalid(what, "is over the limit of 100 years");
  }
  return absl::OkStatus();
}

absl::Status ValidateKey(std::string_view what, std::string_view key) {
  TENURE_RETURN_IF_ERROR(ValidateSize(what, key.size(), kMaxKeyBytes));
  return ValidateText(what, key);
}

absl::Status ValidateLimitName(std::string_view name, std::string_view key) {
  TENURE_RETURN_IF_ERROR(ValidateName("limit name", name));
  if (name.find(':') != std::string_view::npos) {
    return Invalid("limit name", Quoted(name), " can't hold a colon, which sets off a key");
  }
  return ValidateKey("limit key", key);
}

absl::Status Validate(const v1::TaskOptions& options) {
  if (options.has_delay()) TENURE_RETURN_IF_ERROR(ValidateDuration("delay", options.delay()));
  TENURE_RETURN_IF_ERROR(ValidateBound("timeout", options.has_timeout(), options.timeout()));
  TENURE_RETURN_IF_ERROR(ValidateBound("deadline", options.has_deadline(), options.deadline()));
  TENURE_RETURN_IF_ERROR(
      ValidateBound("start_within", options.has_start_within(), options.start_within()));
  if (!options.limits().empty()) TENURE_RETURN_IF_ERROR(ValidateLimits(options.limits()));
  if (!options.has_retry()) return absl::OkStatus();
  const v1::RetryPolicy& retry = options.retry();
  if (options.at_most_once() && std::max(retry.max_attempts(), retry.max_lost_leases()) > 1) {
    return Invalid("an at-most-once task", "can't have more than one attempt");
  }
  return ValidateRetry(retry);
}

absl::Status Validate(const v1::NewTask& task) { return ValidateTask(task, 0); }

absl::Status Validate(const v1::Batch& batch) {
  if (batch.tasks().empty()) return Invalid("a batch", "needs at least one task");
  if (batch.tasks_size() == 1) return Validate(batch.tasks(0));
  TENURE_RETURN_IF_ERROR(ValidateTasks("the batch", batch.tasks()));
  return ValidateSize("atomic batch", batch.ByteSizeLong(), kMaxBatchBytes);
}

absl::Status ValidateSuccess(const v1::Report& report) {
  TENURE_RETURN_IF_ERROR(ValidateSize("result", report.result().size(), kMaxResultBytes));
  TENURE_RETURN_IF_ERROR(
      ValidateSize("mailbox state", report.mailbox_state().size(), kMaxMailboxStateBytes));
  if (report.follow_ups().empty()) return absl::OkStatus();
  TENURE_RETURN_IF_ERROR(ValidateTasks("the follow-ups", report.follow_ups()));
  size_t bytes = 0;
  for (const v1::NewTask& task : report.follow_ups()) bytes += task.ByteSizeLong();
  return ValidateSize("batch of follow-ups", bytes, kMaxFollowUpBytes);
}

absl::Status Validate(const v1::WorkRequest& request) {
  if (request.has_hello()) TENURE_RETURN_IF_ERROR(ValidateHello(request.hello()));
  TENURE_RETURN_IF_ERROR(ValidateCount("slots", request.credit().slots(), kMaxSlots));
  TENURE_RETURN_IF_ERROR(
      ValidateCount("prefetched tasks", request.credit().prefetch_tasks(), kMaxPrefetchTasks));
  TENURE_RETURN_IF_ERROR(ValidateCount("reports", request.reports_size(), kMaxItemsPerMessage));
  for (const v1::Report& report : request.reports()) TENURE_RETURN_IF_ERROR(ValidateReport(report));
  TENURE_RETURN_IF_ERROR(
      ValidateCount("progress reports", request.progress_size(), kMaxItemsPerMessage));
  for (const v1::ProgressReport& report : request.progress()) {
    const v1::Progress& progress = report.progress();
    TENURE_RETURN_IF_ERROR(
        ValidateSize("progress message", progress.message().size(), kMaxProgressMessageBytes));
    TENURE_RETURN_IF_ERROR(ValidateSize("log tail", progress.log_tail().size(), kMaxLogTailBytes));
  }
  return absl::OkStatus();
}

absl::Status ValidateEnvelope(const v1::SubmitBatchesRequest& request) {
  TENURE_RETURN_IF_ERROR(ValidateCount("batches", request.batches_size(), kMaxItemsPerMessage));
  size_t tasks = 0;
  for (const v1::Batch& batch : request.batches()) tasks += batch.tasks_size();
  TENURE_RETURN_IF_ERROR(ValidateCount("tasks", tasks, kMaxItemsPerMessage));
  const v1::RequestId& id = request.request_id();
  if (request.has_request_id() &&
      (id.producer() == 0 || id.sequence() == 0 || id.answered_below() > id.sequence())) {
    return Invalid("request_id",
                   "needs a producer and a sequence above 0, and answered_below no higher");
  }
  return ValidateBetween("wait_for_room", request.wait_for_room(), {}, kMaxSubmitWait);
}

}  // namespace tenure
