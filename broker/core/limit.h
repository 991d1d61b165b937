// One key of a named limit: a weighted semaphore and a token bucket, each behind a gate.
#ifndef TENURE_BROKER_CORE_LIMIT_H_
#define TENURE_BROKER_CORE_LIMIT_H_

#include <absl/container/btree_map.h>

#include <array>
#include <string>
#include <utility>

#include "broker/core/queue.h"
#include "broker/core/ready_queue.h"
#include "broker/core/token_bucket.h"

namespace tenure::broker {

struct Limit;

// A limit's name and key.
using LimitKey = std::pair<std::string, std::string>;

struct Gate {
  // The tasks of one queue that wait here.
  struct Line {
    Queue* queue = nullptr;
    ReadyQueue tasks;
    // Its key in Queue::deferred_gates, or 0.
    uint64_t deferral = 0;
  };

  // Whether it holds nobody back, so that passing needs no reservation.
  bool IsOpen() const;
  // When a task of that weight fits, beside `others` reserved units, if nothing else changes.
  Uptime TimeOfRoom(uint32_t weight, uint64_t others) const;

  Limit* limit = nullptr;
  bool is_bucket = false;
  bool stirred = false;
  // Units or tokens that are kept for tasks which have passed but have no lease yet.
  uint64_t reserved = 0;
  absl::btree_map<uint64_t, Line> lines;  // By Queue::serial.
};

struct Limit {
  Gate& semaphore_gate() { return gates[0]; }
  Gate& bucket_gate() { return gates[1]; }

  LimitKey key;
  uint64_t serial = 0;
  bool paused = false;
  uint32_t concurrency = 0;
  TokenBucket bucket;
  // The units that live leases hold.
  uint64_t in_use = 0;
  std::array<Gate, 2> gates;

  // For LimitTable.
  uint32_t users = 0;
  Uptime timer = Uptime::max();
};

inline bool Gate::IsOpen() const {
  return !limit->paused && (is_bucket ? !limit->bucket.limited() : limit->concurrency == 0);
}

inline Uptime Gate::TimeOfRoom(uint32_t weight, uint64_t others) const {
  if (limit->paused) return Uptime::max();
  if (is_bucket) {
    const double needed = std::min<double>(weight, limit->bucket.burst());
    return limit->bucket.TimeOfLevel(static_cast<double>(others) + needed);
  }
  // A task that is heavier than a lowered limit runs alone.
  const uint64_t taken = limit->in_use + others;
  const bool fits = limit->concurrency == 0 || taken == 0 || taken + weight <= limit->concurrency;
  return fits ? Uptime{} : Uptime::max();
}

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_LIMIT_H_
