#include "tenure/context.h"

#include <absl/strings/cord.h>

#include <algorithm>

#include "client/cpp/clock.h"
#include "client/cpp/messages.h"
#include "client/cpp/mutex.h"
#include "proto/limits.h"
#include "proto/time.h"
#include "worker/retry_advice.h"
#include "worker/slot.h"

namespace tenure {
namespace {

// The advice travels in the status as a fragment of the report that it belongs in.
constexpr const char* kAdviceType = "type.googleapis.com/tenure.v1.Report";

absl::Status WithAdvice(absl::Status error, const v1::Report& advice) {
  error.SetPayload(kAdviceType, absl::Cord(advice.SerializeAsString()));
  return error;
}

}  // namespace

absl::Status NeverRetry(absl::Status error) {
  v1::Report advice;
  advice.set_never_retry(true);
  return WithAdvice(std::move(error), advice);
}

absl::Status RetryAfter(Duration wait, absl::Status error) {
  v1::Report advice;
  // The broker would end the whole stream for a wait that is out of range.
  ToProto(std::clamp<Duration>(wait, {}, kMaxDuration), advice.mutable_retry_after());
  return WithAdvice(std::move(error), advice);
}

void sdk::CopyRetryAdvice(const absl::Status& error, v1::Report* report) {
  const auto payload = error.GetPayload(kAdviceType);
  v1::Report advice;
  if (payload && advice.ParseFromString(std::string(*payload))) report->MergeFrom(advice);
}

std::string Name(StopReason reason) {
  switch (reason) {
    case StopReason::kNone:
      return "";
    case StopReason::kCancelled:
      return "cancelled";
    case StopReason::kTimeout:
      return "timeout";
    case StopReason::kDeadline:
      return "deadline";
    case StopReason::kLeaseLost:
      return "lease_lost";
    case StopReason::kShutdown:
      return "shutdown";
  }
  return "unknown";
}

const std::string& Context::payload() const { return slot_.lease().payload(); }

const std::string& Context::task_id() const { return slot_.lease().task_id(); }

const std::string& Context::queue() const { return slot_.lease().queue(); }

uint32_t Context::attempt() const { return slot_.lease().attempt(); }

uint64_t Context::lease_token() const { return slot_.token(); }

Headers Context::headers() const { return sdk::Decode(slot_.lease().headers()); }

std::optional<std::string_view> Context::header(std::string_view name) const {
  for (const v1::Header& header : slot_.lease().headers()) {
    if (header.name() == name) return header.value();
  }
  return std::nullopt;
}

std::stop_token Context::stop_token() const { return slot_.stop_token(); }

StopReason Context::stop_reason() const { return slot_.stop_reason(); }

std::optional<std::chrono::steady_clock::time_point> Context::deadline() const {
  if (slot_.expiry() == sdk::kNever) return std::nullopt;
  return slot_.expiry();
}

bool Context::SleepFor(Duration duration) const {
  return sdk::SleepUntil(sdk::After(sdk::Clock::now(), duration), stop_token());
}

}  // namespace tenure
