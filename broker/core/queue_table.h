// The queues that have ready tasks or workers. Any other queue takes no memory.
#ifndef TENURE_BROKER_CORE_QUEUE_TABLE_H_
#define TENURE_BROKER_CORE_QUEUE_TABLE_H_

#include <absl/container/btree_set.h>
#include <absl/container/node_hash_map.h>

#include <string>
#include <vector>

#include "broker/core/ready_queue.h"
#include "broker/core/types.h"

namespace tenure::broker {

// Stays at one address while it has a subscriber.
struct Queue {
  ReadyQueue ready;
  absl::btree_set<SessionId> subscribers;
  bool woken = false;
};

class QueueTable {
 public:
  void AddReady(const std::string& name, const ReadyQueue::Place& place);
  void RemoveReady(const std::string& name, const ReadyQueue::Place& place);

  Queue& Subscribe(const std::string& name, SessionId session);
  void Unsubscribe(const std::string& name, SessionId session);

  // Adds the subscribers of each queue that has gained a task since the previous call.
  void TakeWoken(std::vector<SessionId>& sessions);

 private:
  using Queues = absl::node_hash_map<std::string, Queue>;

  void DropIfUnused(Queues::iterator queue);

  Queues queues_;
  std::vector<Queue*> woken_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_QUEUE_TABLE_H_
