#include "broker/core/ready_queue.h"

namespace tenure::broker {

void ReadyQueue::Add(const Place& place) {
  absl::btree_set<Rank>& lane = lanes_[Raw(place.lane)];
  lane.insert(lane.end(), RankOf(place));
  ++size_;
}

void ReadyQueue::Remove(const Place& place) {
  absl::btree_set<Rank>& lane = lanes_[Raw(place.lane)];
  const Rank rank = RankOf(place);
  lane.erase(*lane.begin() == rank ? lane.begin() : lane.find(rank));
  --size_;
}

std::optional<ReadyQueue::Place> ReadyQueue::Front(bool with_suspects) const {
  std::optional<Place> front;
  for (const Lane lane : {Lane::kOrdinary, Lane::kAtMostOnce, Lane::kSuspect}) {
    const absl::btree_set<Rank>& ranks = lanes_[Raw(lane)];
    if (ranks.empty() || (lane == Lane::kSuspect && !with_suspects)) continue;
    const Rank rank = *ranks.begin();
    if (!front || rank < RankOf(*front)) {
      front = {lane, static_cast<int32_t>(-rank.first), rank.second};
    }
  }
  return front;
}

}  // namespace tenure::broker
