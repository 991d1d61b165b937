// One queue's ready tasks, in the order in which they should run.
#ifndef TENURE_BROKER_CORE_READY_QUEUE_H_
#define TENURE_BROKER_CORE_READY_QUEUE_H_

#include <absl/container/btree_set.h>

#include <array>
#include <optional>

#include "broker/core/types.h"

namespace tenure::broker {

// Tasks that only some workers can take lie apart, so that dispatch never searches past them.
enum class Lane : uint8_t {
  kOrdinary,
  // Only for a free slot: one that waited in a worker that died could never be run.
  kAtMostOnce,
  // Only for a free slot, on a worker that holds no other suspect.
  kSuspect,
};

class ReadyQueue {
 public:
  struct Place {
    Lane lane;
    int32_t priority;
    TaskNumber task;
  };

  void Add(const Place& place);
  void Remove(const Place& place);

  // The highest priority, and of those the first submitted.
  std::optional<Place> Front(bool with_suspects) const;

  bool empty() const { return size_ == 0; }

 private:
  // The priority, negated, and the task.
  using Rank = std::pair<int64_t, TaskNumber>;

  static Rank RankOf(const Place& place) { return {-int64_t{place.priority}, place.task}; }

  std::array<absl::btree_set<Rank>, 3> lanes_;
  size_t size_ = 0;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_READY_QUEUE_H_
