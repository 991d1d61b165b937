// Holds each distinct policy once, so that a task needs four bytes for its queue and retry rules.
#ifndef TENURE_BROKER_CORE_POLICY_TABLE_H_
#define TENURE_BROKER_CORE_POLICY_TABLE_H_

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <string>
#include <vector>

#include "broker/core/types.h"
#include "tenure/stored/v1/records.pb.h"

namespace tenure::broker {

enum class PolicyId : uint32_t {};

// A policy lasts, at one address, while it has users.
class PolicyTable {
 public:
  // Finds or adds the policy, and counts one user of it.
  PolicyId Acquire(const stored::Policy& policy);
  void AddUser(PolicyId id) { ++places_[Raw(id)].users; }
  void Release(PolicyId id);

  const stored::Policy& operator[](PolicyId id) const { return places_[Raw(id)].policy; }

  size_t MemoryBytes() const { return memory_bytes_; }

 private:
  struct Place {
    stored::Policy policy;
    uint64_t users = 0;
  };

  std::deque<Place> places_;
  std::vector<PolicyId> vacant_;
  absl::flat_hash_map<std::string, PolicyId> by_bytes_;
  size_t memory_bytes_ = 0;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_POLICY_TABLE_H_
