#include "tenure/context.h"

#include <absl/strings/cord.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <utility>

#include "client/cpp/clock.h"
#include "client/cpp/messages.h"
#include "client/cpp/mutex.h"
#include "proto/limits.h"
#include "proto/status_macros.h"
#include "proto/time.h"
#include "worker/progress_board.h"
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
    case StopReason::kDisconnected:
      return "disconnected";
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

const std::string& Context::group() const { return slot_.lease().group(); }

size_t Context::input_count() const { return slot_.lease().inputs_size(); }

absl::StatusOr<Outcome> Context::InputOutcome(size_t place) const {
  if (place >= input_count()) {
    return absl::OutOfRangeError(
        absl::StrCat("no input at place ", place, ": the task has ", input_count()));
  }
  v1::Outcome input = slot_.lease().inputs(static_cast<int>(place));
  if (input.state() == v1::TASK_STATE_UNSPECIFIED) return sdk::NoSuchTask(input.task_id());
  if (!input.omitted()) return sdk::DecodeOutcome(input);
  TENURE_ASSIGN_OR_RETURN(TaskInfo task, slot_.facilities().client.Lookup(input.task_id()));
  return static_cast<Outcome&&>(task);
}

absl::StatusOr<std::string> Context::InputResult(size_t place) const {
  TENURE_ASSIGN_OR_RETURN(Outcome outcome, InputOutcome(place));
  TENURE_RETURN_IF_ERROR(outcome.ToStatus());
  return std::move(outcome.result);
}

const std::string& Context::mailbox() const { return slot_.lease().mailbox(); }

const std::string& Context::state() const { return slot_.lease().mailbox_state(); }

void Context::set_state(std::string state) { slot_.offspring().SetState(std::move(state)); }

Input Context::FollowUp(std::string_view queue, std::string_view payload,
                        const TaskOptions& options) {
  return slot_.offspring().FollowUp(queue, payload, options);
}

const std::shared_ptr<sdk::Origin>& Context::origin() const { return slot_.offspring().origin(); }

void Context::Progress(uint64_t done, uint64_t total, std::string_view message) {
  slot_.progress().Set(slot_.token(), done, total, message);
}

void Context::Log(std::string_view bytes) { slot_.progress().AppendLog(slot_.token(), bytes); }

std::stop_token Context::stop_token() const { return slot_.stop_token(); }

std::stop_token Context::kill_token() const { return slot_.kill_source().get_token(); }

StopReason Context::stop_reason() const { return slot_.stop_reason(); }

std::optional<std::chrono::steady_clock::time_point> Context::deadline() const {
  if (slot_.expiry() == sdk::kNever) return std::nullopt;
  return slot_.expiry();
}

bool Context::SleepFor(Duration duration) const {
  return sdk::SleepUntil(sdk::After(sdk::Clock::now(), duration), stop_token());
}

}  // namespace tenure
