#include "broker/core/policy_table.h"

namespace tenure::broker {
namespace {

// With the queue, mailbox or limit that a policy may be alone in using.
size_t PolicyMemoryBytes(const std::string& bytes) { return 768 + 4 * bytes.size(); }

}  // namespace

std::optional<PolicyId> PolicyTable::Acquire(const std::string& bytes) {
  if (const auto found = by_bytes_.find(bytes); found != by_bytes_.end()) {
    AddUser(found->second);
    return found->second;
  }
  if (vacant_.empty()) {
    vacant_.push_back(static_cast<PolicyId>(places_.size()));
    places_.emplace_back();
  }
  const PolicyId id = vacant_.back();
  Place& place = places_[Raw(id)];
  if (!place.policy.ParseFromString(bytes)) return std::nullopt;
  vacant_.pop_back();
  place.bytes = bytes;
  place.users = 1;
  by_bytes_.emplace(place.bytes, id);
  memory_bytes_ += PolicyMemoryBytes(bytes);
  return id;
}

void PolicyTable::Release(PolicyId id) {
  Place& place = places_[Raw(id)];
  if (--place.users > 0) return;
  memory_bytes_ -= PolicyMemoryBytes(place.bytes);
  by_bytes_.erase(place.bytes);
  vacant_.push_back(id);
}

}  // namespace tenure::broker
