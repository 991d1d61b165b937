// What the end of an attempt means for its task.
#ifndef TENURE_BROKER_CORE_RETRY_RULES_H_
#define TENURE_BROKER_CORE_RETRY_RULES_H_

#include <optional>
#include <random>
#include <string>

#include "broker/core/task.h"
#include "broker/core/types.h"
#include "tenure/stored/v1/records.pb.h"
#include "tenure/v1/task.pb.h"

namespace tenure::broker {

// Seeded by the caller, so that a run can be repeated.
using Random = std::mt19937_64;

// After this many lost leases a task may be what kills its workers, and runs apart from its like.
inline constexpr int kSuspectAfterLostLeases = 2;
inline bool IsSuspect(const Task& task) { return task.lost_leases >= kSuspectAfterLostLeases; }

struct AttemptEnd {
  v1::AttemptOutcome outcome;
  // The result, or the error as valid text.
  std::string output;
  bool never_retry = false;
  std::optional<Duration> retry_after;
};

struct Verdict {
  // Unspecified if the task goes on, after `wait`.
  v1::TaskState state = v1::TASK_STATE_UNSPECIFIED;
  v1::EndReason reason = v1::END_REASON_UNSPECIFIED;
  Duration wait{};
};

// Sets the policy's timeout and rules for retries, with the defaults filled in.
void SetRetryRules(const v1::TaskOptions& options, stored::Policy& policy);

// `task` has not ended, and has not counted this attempt yet.
Verdict Judge(const stored::Policy& policy, const Task& task, const AttemptEnd& end,
              Random& random);

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_RETRY_RULES_H_
