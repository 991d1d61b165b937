// Calls that each wait for something to happen to one subject, until a time of their own.
#ifndef TENURE_BROKER_RUNTIME_WAITLIST_H_
#define TENURE_BROKER_RUNTIME_WAITLIST_H_

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include <optional>
#include <utility>
#include <vector>

#include "broker/core/timer_queue.h"
#include "broker/core/types.h"

namespace tenure::broker {

// Any address that stays the caller's until it is answered or abandons its wait.
using Caller = const void*;

template <typename Subject, typename Item>
class Waitlist {
 public:
  // A `wait` of Duration::max() is for ever.
  void Add(Caller caller, Subject subject, Uptime now, Duration wait, Item item) {
    const Key key(subject, ++count_);
    const Uptime give_up_at = wait == Duration::max() ? Uptime::max() : now + wait;
    timers_.Add(give_up_at, key);
    by_caller_[caller] = key;
    waiting_.emplace(key, Waiting{caller, give_up_at, std::move(item)});
  }

  std::optional<Item> TakeOf(Caller caller) {
    const auto key = by_caller_.find(caller);
    return key == by_caller_.end() ? std::nullopt : std::optional(Take(key->second));
  }

  template <typename Predicate>
  std::vector<Item> TakeIf(Subject subject, const Predicate& is_ready) {
    std::vector<Item> items;
    auto each = waiting_.lower_bound(Key(subject, 0));
    while (each != waiting_.end() && each->first.first == subject) {
      const Key key = each->first;
      if (is_ready(each->second.item)) items.push_back(Take(key));
      each = waiting_.upper_bound(key);
    }
    return items;
  }

  std::optional<Item> TakeDue(Uptime now) {
    const std::optional<Key> key = timers_.PopDue(now);
    return key ? std::optional(Take(*key)) : std::nullopt;
  }

  Uptime NextDue() const { return timers_.NextDue(); }
  bool empty() const { return waiting_.empty(); }

 private:
  using Key = std::pair<Subject, uint64_t>;

  struct Waiting {
    Caller caller;
    Uptime give_up_at;
    Item item;
  };

  Item Take(Key key) {
    Waiting waiting = std::move(waiting_.extract(key).mapped());
    timers_.Remove(waiting.give_up_at, key);
    by_caller_.erase(waiting.caller);
    return std::move(waiting.item);
  }

  uint64_t count_ = 0;
  absl::btree_map<Key, Waiting> waiting_;
  absl::flat_hash_map<Caller, Key> by_caller_;
  TimerQueue<Uptime, Key> timers_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_WAITLIST_H_
