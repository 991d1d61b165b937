// Loads a namespace: its checkpoints, and then the records that came after them.
#ifndef TENURE_BROKER_JOURNAL_RECOVERY_H_
#define TENURE_BROKER_JOURNAL_RECOVERY_H_

#include <absl/status/statusor.h>

#include "broker/core/state.h"
#include "broker/journal/checkpoint_pacer.h"
#include "broker/store/store.h"
#include "tenure/stored/v1/rows.pb.h"

namespace tenure::broker {

// Fills a new State and tells `pacer` of the commits that it replays. The time that it takes
// depends on the unfinished tasks alone. DATA_LOSS if a commit is missing or a row is damaged.
absl::StatusOr<stored::Header> Recover(const Store& store, State& state, CheckpointPacer& pacer);

}  // namespace tenure::broker

#endif  // TENURE_BROKER_JOURNAL_RECOVERY_H_
