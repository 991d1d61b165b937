#include "broker/core/ready_queue.h"

namespace tenure::broker {

void ReadyQueue::Add(const Place& place) {
  if (place.flow != Flow{}) ++keyed_;
  places_.insert(places_.end(), place);
}

void ReadyQueue::Remove(const Place& place) {
  if (place.flow != Flow{}) --keyed_;
  const auto first = places_.begin();
  const auto next = places_.erase(first->task == place.task ? first : places_.find(place));
  if (last_served_.empty()) return;
  const bool priority_remains =
      (next != places_.end() && next->priority == place.priority) ||
      (next != places_.begin() && std::prev(next)->priority == place.priority);
  if (!priority_remains) last_served_.erase(place.priority);
}

std::optional<ReadyQueue::Place> ReadyQueue::Front() const {
  if (places_.empty()) return std::nullopt;
  const Place& first = *places_.begin();
  if (keyed_ == 0) return first;
  const auto last = last_served_.find(first.priority);
  const Flow served = last == last_served_.end() ? Flow{} : last->second;
  if (first.flow > served) return first;
  const auto next = places_.upper_bound({first.priority, served, TaskNumber{~uint64_t{0}}});
  return next != places_.end() && next->priority == first.priority ? *next : first;
}

void ReadyQueue::Served(const Place& front) {
  if (front.flow == Flow{}) {
    last_served_.erase(front.priority);
  } else {
    last_served_[front.priority] = front.flow;
  }
}

}  // namespace tenure::broker
