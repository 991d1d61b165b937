// Tasks in the order in which they should run: by priority, then taking turns between fairness
// keys, then in submit order.
#ifndef TENURE_BROKER_CORE_READY_QUEUE_H_
#define TENURE_BROKER_CORE_READY_QUEUE_H_

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <optional>

#include "broker/core/types.h"

namespace tenure::broker {

// Stands for a fairness key, and 0 for none. Flows take their turns in the order of these numbers.
enum class Flow : uint32_t {};

class ReadyQueue {
 public:
  struct Place {
    int32_t priority;
    Flow flow;
    TaskNumber task;

    // Of the fronts of two queues, whether this goes first.
    bool Precedes(const Place& other) const {
      return priority != other.priority ? priority > other.priority : task < other.task;
    }
  };

  void Add(const Place& place);
  void Remove(const Place& place);

  std::optional<Place> Front() const;
  // Passes the turn on from the front's flow. Call it before removing a front that was served.
  void Served(const Place& front);

  bool empty() const { return places_.empty(); }
  size_t size() const { return places_.size(); }

 private:
  struct Order {
    bool operator()(const Place& a, const Place& b) const {
      if (a.priority != b.priority) return a.priority > b.priority;
      return a.flow != b.flow ? a.flow < b.flow : a.task < b.task;
    }
  };

  absl::btree_set<Place, Order> places_;
  // For each priority that has tasks, the flow that was served last, unless that is 0.
  absl::btree_map<int32_t, Flow> last_served_;
  // How many tasks have a fairness key.
  size_t keyed_ = 0;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_READY_QUEUE_H_
