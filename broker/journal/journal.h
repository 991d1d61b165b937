// Lays a namespace's changes out as rows. On the plain path a commit writes a few rows for each
// page that it touches, and none for each task.
#ifndef TENURE_BROKER_JOURNAL_JOURNAL_H_
#define TENURE_BROKER_JOURNAL_JOURNAL_H_

#include <absl/status/status.h>

#include <string>
#include <vector>

#include "broker/core/state.h"
#include "broker/journal/archive.h"
#include "broker/journal/checkpoint_pacer.h"
#include "broker/journal/events.h"
#include "broker/journal/log_window.h"
#include "broker/journal/removal.h"
#include "broker/journal/tally_sheet.h"
#include "broker/store/store.h"

namespace tenure::broker {

struct SealedCommit {
  LoggedCommit logged;
  size_t log_bytes;
  std::vector<Write> writes;
  // For Archive::CacheMailboxState.
  std::vector<std::pair<std::string, std::string>> mailbox_states;
};

// Used from the thread that owns the state. Only Load does I/O.
class Journal {
 public:
  // The log stays for `event_retention` after it is written.
  Journal(State& state, Archive& archive, Duration event_retention)
      : state_(state), archive_(archive), window_(header_, event_retention) {}

  // Call first, on a new State.
  absl::Status Load();

  // Both add to the open commit.
  void Include(Removal removal);
  void SaveNow(PageNumber page) { urgent_pages_.push_back(page); }

  // How soon there is something to commit.
  Duration TimeToNextWork() const;

  // Closes the open commit, with the checkpoints that are due. The caller must store commits in
  // order, and throw the state away if one fails.
  SealedCommit Seal();

  // The end of the last commit that was sealed.
  EventCursor position() const {
    return {Incarnation{header_.incarnation()}, CommitNumber{header_.last_commit()}};
  }
  // The size of the stored tasks that retention will remove.
  uint64_t retained_bytes() const { return header_.retained_bytes(); }
  // The retained tasks that have ended and retired, saved or not.
  Tallies CountFinished() const;

 private:
  Uptime NextCheckpoint() const;
  void WriteCheckpoints(stored::Commit& commit);
  size_t WriteCheckpoint(ObjectId object, stored::Commit& commit);
  void WriteHistory(PageNumber page, UnsavedHistory history);
  void WriteHeader();

  State& state_;
  Archive& archive_;
  CheckpointPacer pacer_;
  stored::Header header_;
  LogWindow window_;
  TallySheet tallies_;
  std::vector<PageNumber> urgent_pages_;
  std::vector<Write> writes_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_JOURNAL_JOURNAL_H_
