// One queue: its settings, its ready tasks, and who wants them.
#ifndef TENURE_BROKER_CORE_QUEUE_H_
#define TENURE_BROKER_CORE_QUEUE_H_

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <array>
#include <string>

#include "broker/core/flow_table.h"
#include "broker/core/ready_queue.h"
#include "broker/core/token_bucket.h"
#include "broker/core/types.h"
#include "tenure/v1/admin.pb.h"

namespace tenure::broker {

struct Gate;

// Its own concurrency and rate are checked as a lease is granted, so they keep its order.
struct Queue {
  uint64_t& CountIn(v1::TaskState state) { return counts[state - v1::TASK_STATE_WAITING]; }
  uint64_t unfinished() const { return counts[0] + counts[1] + counts[2]; }
  bool has_ready() const { return !ready.empty() || !suspects.empty(); }
  bool at_concurrency() const {
    return settings.concurrency() != 0 && leases >= settings.concurrency();
  }
  // Whether any worker could take a task of it, now or when a slot comes free.
  bool is_served() const { return !settings.paused() && credit > 0; }

  std::string name;
  // Orders queues where their names don't matter.
  uint64_t serial = 0;
  v1::QueueSettings settings;
  TokenBucket bucket;

  // Suspects lie apart, so that dispatch never searches past them. Tasks at a gate are in neither.
  ReadyQueue ready;
  ReadyQueue suspects;
  // Waiting, ready and running tasks; those of each fairness key; and live leases.
  std::array<uint64_t, 3> counts{};
  FlowTable flows;
  uint64_t leases = 0;

  absl::btree_set<SessionId> subscribers;
  // The sum of their slots and prefetch.
  uint64_t credit = 0;

  // For each task with reservations, a bit for each gate that it has passed; how many of those
  // tasks are not at a gate; and the gates that wait for this queue to have room.
  absl::btree_map<TaskNumber, uint16_t> reservations;
  uint64_t cleared = 0;
  absl::btree_map<uint64_t, Gate*> deferred_gates;
  // It couldn't lease what it was last given, and nothing has made room since.
  bool stalled = false;

  // For QueueTable.
  uint32_t users = 0;
  bool stirred = false;
  Uptime next_token = Uptime::max();
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_QUEUE_H_
