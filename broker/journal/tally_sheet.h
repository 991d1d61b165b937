// How many finished tasks each queue has in the store.
#ifndef TENURE_BROKER_JOURNAL_TALLY_SHEET_H_
#define TENURE_BROKER_JOURNAL_TALLY_SHEET_H_

#include <absl/container/btree_set.h>
#include <absl/status/status.h>

#include <string>
#include <vector>

#include "broker/core/unsaved_history.h"
#include "broker/store/store.h"

namespace tenure::broker {

class TallySheet {
 public:
  absl::Status Load(const Store& store);

  void Add(const Tallies& change);
  // Adds a write for each queue whose figures have changed.
  void Flush(std::vector<Write>& writes);

  const Tallies& tallies() const { return tallies_; }

 private:
  Tallies tallies_;
  absl::btree_set<std::string> changed_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_JOURNAL_TALLY_SHEET_H_
