// Keys in order of the time at which they fall due.
#ifndef TENURE_BROKER_CORE_TIMER_QUEUE_H_
#define TENURE_BROKER_CORE_TIMER_QUEUE_H_

#include <absl/container/btree_set.h>

#include <optional>
#include <utility>

namespace tenure::broker {

// Time::max() means never, and costs nothing.
template <typename Time, typename Key>
class TimerQueue {
 public:
  void Add(Time due, const Key& key) {
    if (due != Time::max()) timers_.insert(timers_.end(), {due, key});
  }

  // `due` must be as it was added.
  void Remove(Time due, const Key& key) {
    if (due != Time::max()) timers_.erase({due, key});
  }

  std::optional<Key> PopDue(Time now) {
    if (NextDue() > now) return std::nullopt;
    Key key = timers_.begin()->second;
    timers_.erase(timers_.begin());
    return key;
  }

  // There must be one.
  const Key& FirstKey() const { return timers_.begin()->second; }
  Time NextDue() const { return timers_.empty() ? Time::max() : timers_.begin()->first; }

 private:
  absl::btree_set<std::pair<Time, Key>> timers_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_TIMER_QUEUE_H_
