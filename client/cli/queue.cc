#include "client/cli/queue.h"

#include <vector>

#include "client/cli/record.h"
#include "proto/status_macros.h"

namespace tenure::cli {
namespace {

Record QueueRecord(const QueueInfo& queue) {
  const QueueSettings& settings = queue.settings;
  return Joined(Joined({{"name", queue.name},
                        {"waiting", queue.waiting},
                        {"ready", queue.ready},
                        {"running", queue.running},
                        {"succeeded", queue.succeeded},
                        {"failed", queue.failed},
                        {"cancelled", queue.cancelled},
                        {"workers", uint64_t{queue.workers}}},
                       ThrottleRecord(settings.paused, settings.concurrency, settings.rate)),
                {{"cap", CountOrNull(settings.cap.value_or(0))},
                 {"cap_per_key", CountOrNull(settings.cap_per_key.value_or(0))},
                 {"defaults", OptionsRecord(settings.defaults.value_or(TaskOptions()))}});
}

TaskOptions Overlaid(TaskOptions options, const TaskOptions& changes) {
  const auto take = [](auto& field, const auto& change) {
    if (change) field = change;
  };
  take(options.priority, changes.priority);
  take(options.delay, changes.delay);
  take(options.timeout, changes.timeout);
  take(options.deadline, changes.deadline);
  take(options.start_within, changes.start_within);
  take(options.retry.max_attempts, changes.retry.max_attempts);
  take(options.retry.max_lost_leases, changes.retry.max_lost_leases);
  take(options.retry.backoff, changes.retry.backoff);
  take(options.retry.initial_wait, changes.retry.initial_wait);
  take(options.retry.max_wait, changes.retry.max_wait);
  take(options.at_most_once, changes.at_most_once);
  for (const LimitUse& change : changes.limits) {
    std::erase_if(options.limits, [&](const LimitUse& use) { return use.name == change.name; });
  }
  options.limits.insert(options.limits.end(), changes.limits.begin(), changes.limits.end());
  return options;
}

}  // namespace

absl::Status SetQueue(const Invocation& invocation, const SetQueueArguments& arguments) {
  const Admin admin = invocation.admin();
  TENURE_ASSIGN_OR_RETURN(const QueueInfo current, admin.GetQueue(arguments.name));
  QueueSettings settings = arguments.settings;
  TENURE_ASSIGN_OR_RETURN(settings.rate, arguments.rate.ApplyTo(current.settings.rate));
  if (arguments.clear_defaults) {
    settings.defaults = arguments.defaults;
  } else if (arguments.defaults.priority || !OptionsRecord(arguments.defaults).empty()) {
    settings.defaults =
        Overlaid(current.settings.defaults.value_or(TaskOptions()), arguments.defaults);
  }
  return PrintOne(invocation, admin.UpdateQueue(arguments.name, settings), QueueRecord);
}

absl::Status ShowQueue(const Invocation& invocation, const NameArgument& queue) {
  return PrintOne(invocation, invocation.admin().GetQueue(queue.name), QueueRecord);
}

absl::Status PauseQueue(const Invocation& invocation, const NameArgument& queue) {
  return PrintOne(invocation, invocation.admin().PauseQueue(queue.name), QueueRecord);
}

absl::Status ResumeQueue(const Invocation& invocation, const NameArgument& queue) {
  return PrintOne(invocation, invocation.admin().ResumeQueue(queue.name), QueueRecord);
}

absl::Status ListQueues(const Invocation& invocation, const NoArguments& /*arguments*/) {
  return PrintAll(invocation, invocation.admin().ListQueues(), QueueRecord,
                  {"name", "waiting", "ready", "running", "succeeded", "failed", "cancelled",
                   "workers", "paused"});
}

}  // namespace tenure::cli
