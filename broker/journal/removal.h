// Takes finished tasks out of the store. It rewrites a page's rows around the tasks that stay, so
// disk use follows what is retained.
#ifndef TENURE_BROKER_JOURNAL_REMOVAL_H_
#define TENURE_BROKER_JOURNAL_REMOVAL_H_

#include <absl/status/status.h>

#include <bitset>
#include <string>
#include <vector>

#include "broker/core/unsaved_history.h"
#include "broker/journal/page_history.h"
#include "broker/store/store.h"

namespace tenure::broker {

using Slots = std::bitset<kTasksPerPage>;

// A plan, which Journal::Include carries out. It touches only tasks whose end a checkpoint has
// stored. Only another removal or a redrive changes those, so other commits may go on while it is
// made.
struct Removal {
  // Adds the tasks in those slots, each of which has an end in `history`. Blocks. Once for a page.
  absl::Status AddTasks(const Store& store, const PageHistory& history, const Slots& slots);

  // Whether it is as much as one commit should carry.
  bool full() const;

  std::vector<Write> writes;
  std::vector<TaskId> tasks;
  std::vector<std::string> freed_keys;
  Tallies tallies;  // Negative.
  uint64_t freed_bytes = 0;
  size_t rewritten_bytes = 0;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_JOURNAL_REMOVAL_H_
