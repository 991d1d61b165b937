// The fairness keys that are in use in one queue.
#ifndef TENURE_BROKER_CORE_FLOW_TABLE_H_
#define TENURE_BROKER_CORE_FLOW_TABLE_H_

#include <absl/container/node_hash_map.h>

#include <string>
#include <vector>

#include "broker/core/ready_queue.h"

namespace tenure::broker {

class FlowTable {
 public:
  // Stays at one address while it has a user.
  struct Entry {
    Flow flow{};
    uint32_t users = 0;
    uint64_t unfinished = 0;
  };

  // `key` isn't empty. Each call counts one user, until Release.
  Entry& Acquire(const std::string& key) {
    Entry& entry = entries_[key];
    if (entry.users++ == 0) entry.flow = TakeFreeFlow();
    return entry;
  }

  void Release(const std::string& key) {
    const auto entry = entries_.find(key);
    if (--entry->second.users > 0) return;
    free_.push_back(entry->second.flow);
    entries_.erase(entry);
  }

  uint64_t UnfinishedOf(const std::string& key) const {
    const auto entry = entries_.find(key);
    return entry == entries_.end() ? 0 : entry->second.unfinished;
  }

 private:
  Flow TakeFreeFlow() {
    // An odd factor spreads new flows around the circle, with no two alike. If they rose steadily,
    // the turn might never come round to old ones.
    constexpr uint32_t kSpread = 2'654'435'761;
    if (free_.empty()) return Flow{++made_ * kSpread};
    const Flow flow = free_.back();
    free_.pop_back();
    return flow;
  }

  absl::node_hash_map<std::string, Entry> entries_;
  std::vector<Flow> free_;
  uint32_t made_ = 0;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_FLOW_TABLE_H_
