// Removes succeeded and cancelled tasks that are past retention. It rewrites a page's rows around
// the tasks that stay, so disk use follows what is retained.
#ifndef TENURE_BROKER_JOURNAL_SWEEPER_H_
#define TENURE_BROKER_JOURNAL_SWEEPER_H_

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "broker/core/types.h"
#include "broker/store/store.h"

namespace tenure::broker {

struct SweepGoal {
  // Remove the tasks that ended by this time,
  WallTime ended_by;
  // and then the oldest others, until this much is gone.
  uint64_t excess_bytes = 0;
  // The `cursor` of the previous sweep, which spares a walk over deleted rows. May be empty.
  std::string cursor;
};

struct Sweep {
  std::vector<Write> writes;
  std::vector<std::string> freed_keys;
  uint64_t freed_bytes = 0;
  std::string cursor;
  // It stopped at its bound on work.
  bool more = false;
};

// Only reads, and blocks. It touches only tasks whose end a checkpoint has stored, which nothing
// else changes, so commits may go on meanwhile. Commit one sweep before planning the next.
absl::StatusOr<Sweep> PlanSweep(const Store& store, const SweepGoal& goal);

}  // namespace tenure::broker

#endif  // TENURE_BROKER_JOURNAL_SWEEPER_H_
