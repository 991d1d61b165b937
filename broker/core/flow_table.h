// Gives each fairness key that is in use a Flow.
#ifndef TENURE_BROKER_CORE_FLOW_TABLE_H_
#define TENURE_BROKER_CORE_FLOW_TABLE_H_

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <string>

#include "broker/core/ready_queue.h"

namespace tenure::broker {

class FlowTable {
 public:
  // Each call counts one user, until Release.
  Flow Acquire(const std::string& key) {
    if (key.empty()) return Flow{};
    Entry& entry = flows_[key];
    if (entry.users++ == 0) entry.flow = TakeFreeFlow();
    return entry.flow;
  }

  void Release(const std::string& key) {
    if (key.empty()) return;
    const auto entry = flows_.find(key);
    if (--entry->second.users > 0) return;
    free_.push_back(entry->second.flow);
    flows_.erase(entry);
  }

  // Flow 0 if the key isn't in use.
  Flow Find(const std::string& key) const {
    const auto entry = flows_.find(key);
    return entry == flows_.end() ? Flow{} : entry->second.flow;
  }

 private:
  struct Entry {
    Flow flow{};
    uint32_t users = 0;
  };

  Flow TakeFreeFlow() {
    // An odd factor spreads new flows around the circle, with no two alike. If they rose steadily,
    // the turn might never come round to old ones.
    constexpr uint32_t kSpread = 2'654'435'761;
    if (free_.empty()) return Flow{++made_ * kSpread};
    const Flow flow = free_.front();
    free_.pop_front();
    return flow;
  }

  absl::flat_hash_map<std::string, Entry> flows_;
  std::deque<Flow> free_;
  uint32_t made_ = 0;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_FLOW_TABLE_H_
