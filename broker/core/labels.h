// Labels the open commit's records, so that a watcher can filter them with nothing else to hand.
#ifndef TENURE_BROKER_CORE_LABELS_H_
#define TENURE_BROKER_CORE_LABELS_H_

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <tuple>

#include "broker/core/group.h"
#include "broker/core/queue.h"
#include "broker/core/state.h"

namespace tenure::broker {

class Labels {
 public:
  explicit Labels(State& state) : state_(state) {}

  // The place of such a label among the open commit's. Either pointer may be null.
  uint32_t PlaceOf(Incarnation incarnation, const Queue* queue, const Group* group);

  static void Fill(Incarnation incarnation, const Queue* queue, const Group* group,
                   stored::Label& label);

 private:
  using Key = std::tuple<Incarnation, uint64_t, GroupNumber>;

  State& state_;
  absl::flat_hash_map<Key, uint32_t> places_;
  std::optional<std::pair<Key, uint32_t>> last_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_LABELS_H_
