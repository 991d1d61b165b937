// Each policy in use, with its names resolved to the queue, mailbox, group and limits that they
// mean. So the work for each task is following pointers, and those things last as long as it does.
#ifndef TENURE_BROKER_CORE_BINDINGS_H_
#define TENURE_BROKER_CORE_BINDINGS_H_

#include <absl/container/inlined_vector.h>

#include <deque>

#include "broker/core/flow_table.h"
#include "broker/core/group_tree.h"
#include "broker/core/limit_table.h"
#include "broker/core/mailbox_table.h"
#include "broker/core/queue_table.h"
#include "broker/core/state.h"

namespace tenure::broker {

struct Binding {
  struct Claim {
    Limit* limit;
    uint32_t weight;
  };

  // A task passes all its semaphores in order, and then all its buckets.
  size_t gate_count() const { return 2 * claims.size(); }
  Gate& GateAt(size_t place) const { return ClaimAt(place).limit->gates[place / claims.size()]; }
  const Claim& ClaimAt(size_t gate_place) const { return claims[gate_place % claims.size()]; }

  // Whether its leases hold something that passes to another task when they expire.
  bool IsExclusive() const;
  bool IsRateLimited() const;
  // Whether a task of this must wait for a running task of `other` to end.
  bool IsBlockedBy(const Binding& other) const;

  const stored::Policy* policy = nullptr;
  Queue* queue = nullptr;
  Flow flow{};
  // Null if it has no fairness key.
  FlowTable::Entry* key = nullptr;
  Mailbox* mailbox = nullptr;
  Group* group = nullptr;
  absl::InlinedVector<Claim, 1> claims;
  uint64_t tasks = 0;
};

class Bindings {
 public:
  Bindings(State& state, QueueTable& queues, LimitTable& limits, GroupTree& groups)
      : state_(state), queues_(queues), limits_(limits), groups_(groups) {}

  // Each task is bound once, and unbound as it retires.
  const Binding& Bind(const Task& task);
  void Unbind(const Task& task);
  const Binding& Of(const Task& task) const { return bindings_[Raw(task.policy)]; }

  const MailboxTable& mailboxes() const { return mailboxes_; }

 private:
  State& state_;
  QueueTable& queues_;
  LimitTable& limits_;
  GroupTree& groups_;
  MailboxTable mailboxes_;
  std::deque<Binding> bindings_;  // By PolicyId.
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_BINDINGS_H_
