// The rows of a commit that replay never reads back as records: they are written once, or whole.
#ifndef TENURE_BROKER_JOURNAL_SIDE_ROWS_H_
#define TENURE_BROKER_JOURNAL_SIDE_ROWS_H_

#include <vector>

#include "broker/core/changes.h"
#include "broker/journal/archive.h"
#include "broker/store/store.h"

namespace tenure::broker {

// Takes the large values out of `changes`, but for its mailbox states. Caches the rows of specs.
void WriteSideRows(Changes& changes, CommitNumber commit, WallTime now, Archive& archive,
                   std::vector<Write>& writes);

}  // namespace tenure::broker

#endif  // TENURE_BROKER_JOURNAL_SIDE_ROWS_H_
