// Chooses the succeeded and cancelled tasks that are past retention and that nothing needs.
#ifndef TENURE_BROKER_JOURNAL_SWEEPER_H_
#define TENURE_BROKER_JOURNAL_SWEEPER_H_

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>

#include <memory>
#include <string>
#include <vector>

#include "broker/core/group_tree.h"
#include "broker/journal/removal.h"

namespace tenure::broker {

struct SweepGoal {
  WallTime now;
  // Remove the tasks that ended by this time,
  WallTime ended_by;
  // and then the oldest others, until this much is gone.
  uint64_t excess_bytes = 0;
  // The `cursor` of the previous sweep, which spares a walk over deleted rows. May be empty.
  std::string cursor;
};

// A row of the expiry table.
struct ExpiryMark {
  std::string key;
  WallTime time;
  PageNumber page;
  // If not 0, the mark is for a forgotten group's lists, and not for a page.
  GroupNumber group;
};

// What must stay: the inputs of unfinished tasks, and the tasks of incomplete groups.
struct Holds {
  absl::flat_hash_map<PageNumber, Slots> inputs;
  std::shared_ptr<const GroupSet> groups;
};

struct Sweep {
  Removal removal;
  std::string cursor;
  // It stopped at its bound on work.
  bool more = false;
};

// Both only read, and block. Commit one sweep before planning the next.
absl::StatusOr<std::vector<ExpiryMark>> ReadDueMarks(const Store& store, const SweepGoal& goal);
absl::StatusOr<Sweep> PlanSweep(const Store& store, const SweepGoal& goal,
                                const std::vector<ExpiryMark>& marks, const Holds& holds);

}  // namespace tenure::broker

#endif  // TENURE_BROKER_JOURNAL_SWEEPER_H_
