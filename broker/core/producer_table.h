// Each producer's latest answers, which make a resend safe without an index entry per task.
#ifndef TENURE_BROKER_CORE_PRODUCER_TABLE_H_
#define TENURE_BROKER_CORE_PRODUCER_TABLE_H_

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>

#include <map>
#include <optional>

#include "broker/core/timer_queue.h"
#include "broker/core/types.h"
#include "tenure/stored/v1/records.pb.h"

namespace tenure::broker {

class ProducerTable {
 public:
  // The earlier answer to this request, or null if it is new. An error if that can't be known.
  absl::StatusOr<const stored::Receipt*> Find(const v1::RequestId& request) const;

  // Keeps the answer or piece of one, and forgets those that the producer has, or that overflow its
  // window.
  void Add(const stored::Receipt& receipt, Uptime now);
  void Remove(uint64_t producer);

  // A producer that has been idle for too long. The caller must remove it.
  std::optional<uint64_t> PopIdle(Uptime now) { return expiries_.PopDue(now); }

  // Empty if the producer is gone.
  std::optional<stored::Producer> Checkpoint(uint64_t producer) const;
  void Restore(uint64_t producer, const stored::Producer& checkpoint, Uptime now);

  size_t MemoryBytes() const { return memory_bytes_; }

 private:
  struct Window {
    uint64_t floor = 0;
    std::map<uint64_t, stored::Receipt> receipts;
    Uptime expires_at = Uptime::max();
  };

  void ForgetOldest(Window& window);

  absl::flat_hash_map<uint64_t, Window> windows_;
  TimerQueue<Uptime, uint64_t> expiries_;
  size_t memory_bytes_ = 0;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_PRODUCER_TABLE_H_
