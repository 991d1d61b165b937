#include "broker/core/task_set_builder.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <tuple>

#include "broker/core/retry_rules.h"

namespace tenure::broker {
namespace {

bool SameDuration(const google::protobuf::Duration& a, const google::protobuf::Duration& b) {
  return a.seconds() == b.seconds() && a.nanos() == b.nanos();
}

// Cheap, and true of most neighbours. False only costs a look-up.
bool SurelySamePolicy(const Birth& first, const Birth& second) {
  const v1::NewTask& a = *first.form;
  const v1::NewTask& b = *second.form;
  if (first.group != second.group || a.queue() != b.queue() || a.mailbox() != b.mailbox() ||
      a.fairness_key() != b.fairness_key() || a.run_regardless() != b.run_regardless()) {
    return false;
  }
  if (!a.has_options() && !b.has_options()) return true;
  const v1::TaskOptions& x = a.options();
  const v1::TaskOptions& y = b.options();
  return x.at_most_once() == y.at_most_once() && SameDuration(x.timeout(), y.timeout()) &&
         !x.has_retry() && !y.has_retry() && x.limits().empty() && y.limits().empty();
}

void FillPolicy(const Birth& birth, stored::Policy& policy) {
  const v1::NewTask& task = *birth.form;
  policy.Clear();
  policy.set_queue(task.queue());
  SetRetryRules(task.options(), policy);
  if (!task.fairness_key().empty()) policy.set_fairness_key(task.fairness_key());
  if (!task.mailbox().empty()) policy.set_mailbox(task.mailbox());
  policy.set_run_regardless(task.run_regardless());
  if (birth.group != nullptr) {
    const Group* named = birth.group->NearestNamed();
    policy.set_group(Raw(birth.group->number));
    policy.set_listed_group(Raw((named != nullptr ? named : birth.group)->number));
  }
  auto& limits = *policy.mutable_limits() = task.options().limits();
  for (v1::LimitUse& use : limits) use.set_weight(std::max(use.weight(), 1U));
  std::sort(limits.pointer_begin(), limits.pointer_end(),
            [](const v1::LimitUse* a, const v1::LimitUse* b) {
              return std::tie(a->name(), a->key()) < std::tie(b->name(), b->key());
            });
}

void FillTimes(const Birth& birth, WallTime now, bool redriven, stored::Entry& entry) {
  const v1::TaskOptions& options = birth.form->options();
  const WallTime ready_at = redriven ? now : now + ToDuration(options.delay());
  if (ready_at > now) entry.set_ready_at(ToStored(ready_at));
  if (options.has_start_within()) {
    entry.set_start_by(ToStored(ready_at + ToDuration(options.start_within())));
  }
  WallTime deadline = birth.group == nullptr ? kNever : birth.group->deadline();
  if (options.has_deadline()) deadline = std::min(deadline, now + ToDuration(options.deadline()));
  entry.set_deadline(ToStored(deadline));
}

void FillEntry(const Birth& birth, WallTime now, bool redriven, stored::Entry& entry) {
  const v1::NewTask& task = *birth.form;
  entry.set_payload_bytes(birth.payload_bytes);
  entry.set_tethered(birth.tethered);
  entry.set_attempts(birth.attempts);
  entry.set_priority(task.options().priority());
  if (!task.idempotency_key().empty()) entry.set_idempotency_key(task.idempotency_key());
  if (task.has_options() || birth.group != nullptr) FillTimes(birth, now, redriven, entry);
  for (const v1::Input& input : task.after()) {
    const TaskId id = ParseTaskId(input.task_id()).value();
    entry.add_inputs(Raw(id.number));
    entry.add_input_incarnations(Raw(id.incarnation));
  }
  if (entry.ready_at() != 0 || !task.mailbox().empty() || !task.after().empty()) {
    entry.set_state(v1::TASK_STATE_WAITING);
  }
}

void ApplyRetryDefaults(const v1::RetryPolicy& defaults, v1::RetryPolicy& retry) {
  if (retry.max_attempts() == 0) retry.set_max_attempts(defaults.max_attempts());
  if (retry.max_lost_leases() == 0) retry.set_max_lost_leases(defaults.max_lost_leases());
  if (retry.backoff() == v1::BACKOFF_UNSPECIFIED) retry.set_backoff(defaults.backoff());
  if (defaults.has_initial_wait() && !retry.has_initial_wait()) {
    *retry.mutable_initial_wait() = defaults.initial_wait();
  }
  if (defaults.has_max_wait() && !retry.has_max_wait()) {
    *retry.mutable_max_wait() = defaults.max_wait();
  }
}

}  // namespace

void BuildTaskSet(std::span<const Birth> births, WallTime now, stored::TaskSet& set) {
  set.set_incarnation(Raw(births.front().id.incarnation));
  set.set_base_task(Raw(births.front().id.number));
  set.set_time(ToStored(now));
  absl::flat_hash_map<std::string_view, uint32_t> places;
  stored::Policy policy;
  std::string bytes;
  uint32_t place = 0;
  const Birth* previous = nullptr;
  for (const Birth& birth : births) {
    if (previous == nullptr || !SurelySamePolicy(*previous, birth)) {
      FillPolicy(birth, policy);
      policy.SerializeToString(&bytes);
      if (const auto known = places.find(bytes); known != places.end()) {
        place = known->second;
      } else {
        place = set.policies_size();
        places.emplace(*set.add_policies() = bytes, place);
      }
    }
    previous = &birth;
    stored::Entry& entry = *set.add_entries();
    entry.set_offset(Raw(birth.id.number) - set.base_task());
    entry.set_policy(place);
    FillEntry(birth, now, set.redriven(), entry);
  }
}

void ApplyDefaults(const v1::TaskOptions& defaults, v1::TaskOptions& options) {
  if (defaults.has_priority() && !options.has_priority()) options.set_priority(defaults.priority());
  if (defaults.has_delay() && !options.has_delay()) *options.mutable_delay() = defaults.delay();
  if (defaults.has_timeout() && !options.has_timeout()) {
    *options.mutable_timeout() = defaults.timeout();
  }
  if (defaults.has_deadline() && !options.has_deadline()) {
    *options.mutable_deadline() = defaults.deadline();
  }
  if (defaults.has_start_within() && !options.has_start_within()) {
    *options.mutable_start_within() = defaults.start_within();
  }
  // A task that asks for several attempts has said that it may be run again.
  if (defaults.at_most_once() && options.retry().max_attempts() <= 1)
    options.set_at_most_once(true);
  if (defaults.has_retry() && !options.at_most_once()) {
    ApplyRetryDefaults(defaults.retry(), *options.mutable_retry());
  }
  const int own_limits = options.limits_size();
  for (const v1::LimitUse& use : defaults.limits()) {
    const auto own = options.limits().begin();
    const auto same_name = [&](const v1::LimitUse& other) { return other.name() == use.name(); };
    if (std::none_of(own, own + own_limits, same_name)) *options.add_limits() = use;
  }
}

}  // namespace tenure::broker
