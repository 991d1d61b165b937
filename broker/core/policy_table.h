// Holds each distinct policy once, so that a task needs four bytes for its queue, keys and rules.
#ifndef TENURE_BROKER_CORE_POLICY_TABLE_H_
#define TENURE_BROKER_CORE_POLICY_TABLE_H_

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/core/types.h"
#include "tenure/stored/v1/records.pb.h"

namespace tenure::broker {

enum class PolicyId : uint32_t {};

// A policy lasts, at one address, while it has users.
class PolicyTable {
 public:
  // Finds or adds the serialized policy, and counts one user of it. Empty if it doesn't parse.
  std::optional<PolicyId> Acquire(const std::string& bytes);
  void AddUser(PolicyId id) { ++places_[Raw(id)].users; }
  void Release(PolicyId id);

  const stored::Policy& operator[](PolicyId id) const { return places_[Raw(id)].policy; }

  const std::string& BytesOf(PolicyId id) const { return places_[Raw(id)].bytes; }

  size_t MemoryBytes() const { return memory_bytes_; }

 private:
  struct Place {
    stored::Policy policy;
    std::string bytes;
    uint64_t users = 0;
  };

  std::deque<Place> places_;
  std::vector<PolicyId> vacant_;
  absl::flat_hash_map<std::string_view, PolicyId> by_bytes_;
  size_t memory_bytes_ = 0;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_POLICY_TABLE_H_
