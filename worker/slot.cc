#include "worker/slot.h"

#include <absl/strings/str_cat.h>

#include <exception>
#include <utility>

#include "proto/status_macros.h"
#include "proto/text.h"
#include "proto/time.h"
#include "proto/validation.h"
#include "worker/progress_board.h"
#include "worker/retry_advice.h"

namespace tenure::sdk {
namespace {

std::string MessageOf(const absl::Status& error) {
  return error.message().empty() ? absl::StatusCodeToString(error.code())
                                 : std::string(error.message());
}

void ReportFailure(const absl::Status& error, v1::Report* report) {
  report->set_outcome(v1::ATTEMPT_OUTCOME_FAILED);
  report->set_error(ErrorText(MessageOf(error)));
  CopyRetryAdvice(error, report);
}

void ReportTimeout(Duration timeout, const absl::Status& returned, v1::Report* report) {
  std::string error = absl::StrCat("the attempt passed its timeout of ", DurationText(timeout));
  if (!returned.ok()) absl::StrAppend(&error, ": ", MessageOf(returned));
  report->set_outcome(v1::ATTEMPT_OUTCOME_TIMED_OUT);
  report->set_error(ErrorText(error));
}

}  // namespace

Instant HeldLease::task_deadline() const {
  return lease->has_deadline() ? After(received, FromProto(lease->deadline())) : kNever;
}

void Slot::Begin(HeldLease held, Instant now) {
  deadline_ = held.task_deadline();
  lease_ = std::move(held.lease);
  task_id_ = lease_->task_id();
  exclusive_ = lease_->exclusive();
  token_ = lease_->token();
  start_ = now;
  timeout_at_ = lease_->has_timeout() ? After(now, FromProto(lease_->timeout())) : kNever;
  if (stop_reason() != StopReason::kNone) {
    stop_reason_ = StopReason::kNone;
    stop_source_ = {};
    kill_source_ = {};
  }
}

absl::StatusOr<std::string> Slot::Run(const Handler& handler) {
  Context context(*this);
  try {
    absl::StatusOr<std::string> returned = handler(context);
    if (offspring_ != nullptr && returned.ok())
      TENURE_RETURN_IF_ERROR(offspring_->SettleChildren());
    return returned;
  } catch (const std::exception& exception) {
    return absl::UnknownError(absl::StrCat("the handler threw: ", exception.what()));
  } catch (...) {
    return absl::UnknownError("the handler threw something that is not a std::exception");
  }
}

void Slot::Conclude(absl::StatusOr<std::string> returned, Instant now, v1::Report* report) {
  StopReason reason = stop_reason();
  // The worker's own reasons for a stop are no fault of the task.
  const bool interrupted = reason == StopReason::kShutdown || reason == StopReason::kDisconnected;
  if (interrupted) reason = StopReason::kNone;
  // The clock decides, so that the outcome doesn't depend on how soon the signal came.
  if (reason == StopReason::kNone && now >= expiry()) reason = expiry_reason();
  if (reason == StopReason::kTimeout) {
    ReportTimeout(FromProto(lease_->timeout()), returned.status(), report);
  } else if (reason != StopReason::kNone) {
    report->set_outcome(v1::ATTEMPT_OUTCOME_STOPPED);
  } else if (returned.ok()) {
    if (absl::Status valid = ReportSuccess(*std::move(returned), report); !valid.ok()) {
      *report = v1::Report();
      ReportFailure(NeverRetry(std::move(valid)), report);
    }
  } else if (interrupted) {
    report->set_outcome(v1::ATTEMPT_OUTCOME_INTERRUPTED);
  } else {
    ReportFailure(returned.status(), report);
  }
  report->set_lease(token_);
  lease_ = nullptr;
  offspring_ = nullptr;
  if (has_progress_) {
    has_progress_ = false;
    facilities_.progress.Remove(token_);
  }
}

absl::Status Slot::ReportSuccess(std::string result, v1::Report* report) {
  if (offspring_ != nullptr) TENURE_RETURN_IF_ERROR(offspring_->MoveInto(report));
  report->set_outcome(v1::ATTEMPT_OUTCOME_SUCCEEDED);
  *report->mutable_result() = std::move(result);
  return ValidateSuccess(*report);
}

Offspring& Slot::offspring() {
  const MutexLock lock(offspring_mutex_);
  if (offspring_ == nullptr) offspring_ = std::make_unique<Offspring>(*this);
  return *offspring_;
}

ProgressBoard& Slot::progress() {
  has_progress_ = true;
  return facilities_.progress;
}

std::optional<std::stop_source> Slot::Signal(StopReason reason) {
  if (stop_reason() != StopReason::kNone) return std::nullopt;
  signalled_at_ = Clock::now();
  stop_reason_ = reason;
  return stop_source_;
}

}  // namespace tenure::sdk
