#include "broker/core/retry_rules.h"

#include <algorithm>
#include <cmath>

#include "proto/limits.h"

namespace tenure::broker {
namespace {

Verdict Failed(v1::EndReason reason) { return {.state = v1::TASK_STATE_FAILED, .reason = reason}; }

Duration BackoffAfter(uint32_t failures, const stored::Policy& policy, Random& random) {
  constexpr uint32_t kBeyondAnyCap = 64;
  double growth = 1;
  if (policy.backoff() == v1::BACKOFF_LINEAR) growth = failures;
  if (policy.backoff() == v1::BACKOFF_EXPONENTIAL) {
    growth = std::pow(3.0, std::min(failures - 1, kBeyondAnyCap));
  }
  const auto wait = static_cast<uint64_t>(std::min(
      static_cast<double>(policy.initial_wait()) * growth, static_cast<double>(policy.max_wait())));
  return Duration(wait + random() % (wait / 5 + 1));
}

Verdict JudgeFailure(const stored::Policy& policy, const Task& task, const AttemptEnd& end,
                     Random& random) {
  if (end.never_retry) return Failed(v1::END_REASON_PERMANENT_ERROR);
  const uint32_t failures = task.failures + 1;
  if (failures >= policy.max_attempts()) {
    return Failed(end.outcome == v1::ATTEMPT_OUTCOME_TIMED_OUT ? v1::END_REASON_TIMEOUT
                                                               : v1::END_REASON_ERROR);
  }
  return {.wait = end.retry_after ? *end.retry_after : BackoffAfter(failures, policy, random)};
}

}  // namespace

void SetRetryRules(const v1::TaskOptions& options, stored::Policy& policy) {
  const v1::RetryPolicy& retry = options.retry();
  const auto limit = [&](uint32_t given, uint32_t otherwise) {
    if (options.at_most_once()) return uint32_t{1};
    return given != 0 ? given : otherwise;
  };
  const Duration initial_wait =
      retry.has_initial_wait() ? ToDuration(retry.initial_wait()) : kDefaultInitialWait;
  const Duration max_wait = retry.has_max_wait()
                                ? ToDuration(retry.max_wait())
                                : std::max<Duration>(kDefaultMaxWait, initial_wait);
  policy.set_timeout(ToDuration(options.timeout()).count());
  policy.set_max_attempts(limit(retry.max_attempts(), kDefaultMaxAttempts));
  policy.set_max_lost_leases(limit(retry.max_lost_leases(), kDefaultMaxLostLeases));
  policy.set_backoff(retry.backoff() == v1::BACKOFF_UNSPECIFIED ? v1::BACKOFF_EXPONENTIAL
                                                                : retry.backoff());
  policy.set_initial_wait(initial_wait.count());
  policy.set_max_wait(max_wait.count());
  policy.set_at_most_once(options.at_most_once());
}

Verdict Judge(const stored::Policy& policy, const Task& task, const AttemptEnd& end,
              Random& random) {
  switch (end.outcome) {
    case v1::ATTEMPT_OUTCOME_SUCCEEDED:
      return {.state = v1::TASK_STATE_SUCCEEDED};
    case v1::ATTEMPT_OUTCOME_FAILED:
    case v1::ATTEMPT_OUTCOME_TIMED_OUT:
      return JudgeFailure(policy, task, end, random);
    case v1::ATTEMPT_OUTCOME_LOST:
      if (task.lost_leases + 1U < policy.max_lost_leases()) return {};
      return Failed(v1::END_REASON_LEASE_LOST);
    case v1::ATTEMPT_OUTCOME_NOT_STARTED:
      return {};
    default:
      return policy.at_most_once() ? Failed(v1::END_REASON_INTERRUPTED) : Verdict{};
  }
}

}  // namespace tenure::broker
