#include "broker/core/queue_table.h"

#include <utility>

namespace tenure::broker {

void QueueTable::AddReady(const std::string& name, const ReadyQueue::Place& place) {
  Queue& queue = queues_[name];
  queue.ready.Add(place);
  if (!queue.subscribers.empty() && !std::exchange(queue.woken, true)) woken_.push_back(&queue);
}

void QueueTable::RemoveReady(const std::string& name, const ReadyQueue::Place& place) {
  const auto queue = queues_.find(name);
  queue->second.ready.Remove(place);
  DropIfUnused(queue);
}

Queue& QueueTable::Subscribe(const std::string& name, SessionId session) {
  Queue& queue = queues_[name];
  queue.subscribers.insert(session);
  return queue;
}

void QueueTable::Unsubscribe(const std::string& name, SessionId session) {
  const auto queue = queues_.find(name);
  queue->second.subscribers.erase(session);
  DropIfUnused(queue);
}

void QueueTable::DropIfUnused(Queues::iterator queue) {
  if (!queue->second.ready.empty() || !queue->second.subscribers.empty()) return;
  if (queue->second.woken) std::erase(woken_, &queue->second);
  queues_.erase(queue);
}

void QueueTable::TakeWoken(std::vector<SessionId>& sessions) {
  for (Queue* queue : woken_) {
    queue->woken = false;
    sessions.insert(sessions.end(), queue->subscribers.begin(), queue->subscribers.end());
  }
  woken_.clear();
}

}  // namespace tenure::broker
