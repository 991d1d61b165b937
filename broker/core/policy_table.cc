#include "broker/core/policy_table.h"

namespace tenure::broker {
namespace {

// With the queue that a policy may be alone in using.
size_t PolicyMemoryBytes(const std::string& serialized) { return 512 + 3 * serialized.size(); }

}  // namespace

PolicyId PolicyTable::Acquire(const stored::Policy& policy) {
  const auto [found, is_new] = by_bytes_.try_emplace(policy.SerializeAsString());
  if (is_new) {
    if (vacant_.empty()) {
      vacant_.push_back(static_cast<PolicyId>(places_.size()));
      places_.emplace_back();
    }
    found->second = vacant_.back();
    vacant_.pop_back();
    places_[Raw(found->second)].policy = policy;
    memory_bytes_ += PolicyMemoryBytes(found->first);
  }
  AddUser(found->second);
  return found->second;
}

void PolicyTable::Release(PolicyId id) {
  Place& place = places_[Raw(id)];
  if (--place.users > 0) return;
  const std::string serialized = place.policy.SerializeAsString();
  memory_bytes_ -= PolicyMemoryBytes(serialized);
  by_bytes_.erase(serialized);
  vacant_.push_back(id);
}

}  // namespace tenure::broker
