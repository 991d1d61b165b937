// Whether the broker has the memory and disk to take on more.
#ifndef TENURE_BROKER_RUNTIME_HEADROOM_H_
#define TENURE_BROKER_RUNTIME_HEADROOM_H_

#include <absl/status/status.h>

#include <atomic>
#include <cstdint>

#include "broker/store/store.h"

namespace tenure::broker {

// Thread-safe, and shared by all namespaces. Submits stop first and leasing later, so that outcomes
// and sweeps always have room.
class Headroom {
 public:
  struct Limits {
    // Submits stop while unfinished tasks take this much.
    uint64_t backlog_memory_bytes;
    // Submits stop below this, and leasing below half of it.
    uint64_t min_free_disk_bytes;
  };

  Headroom(const Database& database, Limits limits) : database_(database), limits_(limits) {}

  // A namespace's use of memory has gone from one figure to the other.
  void MemoryChanged(size_t from_bytes, size_t to_bytes) { memory_bytes_ += to_bytes - from_bytes; }

  // RESOURCE_EXHAUSTED, naming the cause, if there is no room.
  absl::Status CheckRoomToSubmit() const;
  // Follow-ups can't wait, so they get as much memory again before they are refused.
  absl::Status CheckRoomToFanOut() const { return CheckMemory(2); }
  bool HasRoomToLease() const { return CheckDisk(limits_.min_free_disk_bytes / 2).ok(); }

 private:
  absl::Status CheckMemory(uint64_t times_the_limit) const;
  absl::Status CheckDisk(uint64_t wanted_bytes) const;

  const Database& database_;
  const Limits limits_;
  std::atomic<size_t> memory_bytes_ = 0;
};

// What the machine, or the container, has.
uint64_t AvailableMemoryBytes();

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_HEADROOM_H_
