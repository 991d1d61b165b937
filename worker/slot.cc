#include "worker/slot.h"

#include <absl/strings/str_cat.h>

#include <exception>
#include <utility>

#include "proto/limits.h"
#include "proto/text.h"
#include "proto/time.h"
#include "proto/validation.h"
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

void ReportResult(std::string result, v1::Report* report) {
  if (absl::Status fits = ValidateSize("result", result.size(), kMaxResultBytes); !fits.ok()) {
    ReportFailure(NeverRetry(std::move(fits)), report);
    return;
  }
  report->set_outcome(v1::ATTEMPT_OUTCOME_SUCCEEDED);
  *report->mutable_result() = std::move(result);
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
  token_ = lease_->token();
  start_ = now;
  timeout_at_ = lease_->has_timeout() ? After(now, FromProto(lease_->timeout())) : kNever;
  if (stop_reason() != StopReason::kNone) {
    stop_reason_ = StopReason::kNone;
    stop_source_ = {};
  }
}

absl::StatusOr<std::string> Slot::Run(const Handler& handler) const {
  Context context(*this);
  try {
    return handler(context);
  } catch (const std::exception& exception) {
    return absl::UnknownError(absl::StrCat("the handler threw: ", exception.what()));
  } catch (...) {
    return absl::UnknownError("the handler threw something that is not a std::exception");
  }
}

void Slot::Conclude(absl::StatusOr<std::string> returned, Instant now, v1::Report* report) {
  StopReason reason = stop_reason();
  // The clock decides, so that the outcome doesn't depend on how soon the signal came.
  if ((reason == StopReason::kNone || reason == StopReason::kShutdown) && now >= expiry()) {
    reason = expiry_reason();
  }
  report->set_lease(token_);
  if (reason == StopReason::kTimeout) {
    ReportTimeout(FromProto(lease_->timeout()), returned.status(), report);
  } else if (reason != StopReason::kNone && reason != StopReason::kShutdown) {
    report->set_outcome(v1::ATTEMPT_OUTCOME_STOPPED);
  } else if (returned.ok()) {
    ReportResult(*std::move(returned), report);
  } else if (reason == StopReason::kShutdown) {
    report->set_outcome(v1::ATTEMPT_OUTCOME_INTERRUPTED);
  } else {
    ReportFailure(returned.status(), report);
  }
  lease_ = nullptr;
}

std::optional<std::stop_source> Slot::Signal(StopReason reason) {
  if (stop_reason() != StopReason::kNone) return std::nullopt;
  stop_reason_ = reason;
  return stop_source_;
}

}  // namespace tenure::sdk
