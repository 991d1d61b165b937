#include "broker/core/bindings.h"

#include <algorithm>

namespace tenure::broker {

bool Binding::IsExclusive() const {
  const auto is_semaphore = [](const Claim& claim) { return claim.limit->concurrency != 0; };
  return mailbox != nullptr || queue->settings.concurrency() != 0 ||
         std::any_of(claims.begin(), claims.end(), is_semaphore);
}

bool Binding::IsRateLimited() const {
  const auto has_rate = [](const Claim& claim) { return claim.limit->bucket.limited(); };
  return queue->bucket.limited() || std::any_of(claims.begin(), claims.end(), has_rate);
}

bool Binding::IsBlockedBy(const Binding& other) const {
  if (mailbox != nullptr && mailbox == other.mailbox) return true;
  if (queue == other.queue && queue->settings.concurrency() != 0) return true;
  const auto same_semaphore = [](const Claim& a, const Claim& b) {
    return a.limit == b.limit && a.limit->concurrency != 0;
  };
  return std::find_first_of(claims.begin(), claims.end(), other.claims.begin(), other.claims.end(),
                            same_semaphore) != claims.end();
}

const Binding& Bindings::Bind(const Task& task) {
  if (Raw(task.policy) >= bindings_.size()) bindings_.resize(Raw(task.policy) + 1);
  Binding& binding = bindings_[Raw(task.policy)];
  if (binding.tasks++ > 0) return binding;

  const stored::Policy& policy = state_.tasks.PolicyOf(task);
  binding.policy = &policy;
  binding.queue = &queues_.Acquire(policy.queue());
  binding.key = policy.fairness_key().empty()
                    ? nullptr
                    : &binding.queue->flows.Acquire(policy.fairness_key());
  binding.flow = binding.key == nullptr ? Flow{} : binding.key->flow;
  if (!policy.mailbox().empty()) binding.mailbox = &mailboxes_[policy.mailbox()];
  if (policy.group() != 0) binding.group = groups_.Find(GroupNumber{policy.group()});
  if (binding.group != nullptr) groups_.Acquire(*binding.group);
  for (const v1::LimitUse& use : policy.limits()) {
    binding.claims.push_back({&limits_.Acquire({use.name(), use.key()}), use.weight()});
  }
  return binding;
}

void Bindings::Unbind(const Task& task) {
  Binding& binding = bindings_[Raw(task.policy)];
  if (--binding.tasks > 0) return;
  if (binding.key != nullptr) binding.queue->flows.Release(binding.policy->fairness_key());
  queues_.Release(*binding.queue);
  if (binding.mailbox != nullptr && binding.mailbox->size() == 0) {
    mailboxes_.erase(binding.policy->mailbox());
  }
  if (binding.group != nullptr) groups_.Release(*binding.group);
  for (const Binding::Claim& claim : binding.claims) limits_.Release(*claim.limit);
  binding.mailbox = nullptr;
  binding.group = nullptr;
  binding.claims.clear();
}

}  // namespace tenure::broker
