// Lays a namespace's changes out as rows. On the plain path a commit writes a few rows for each
// page that it touches, and none for each task.
#ifndef TENURE_BROKER_JOURNAL_JOURNAL_H_
#define TENURE_BROKER_JOURNAL_JOURNAL_H_

#include <absl/status/status.h>

#include <memory>
#include <vector>

#include "broker/core/state.h"
#include "broker/journal/archive.h"
#include "broker/journal/checkpoint_pacer.h"
#include "broker/journal/sweeper.h"
#include "broker/store/store.h"
#include "tenure/stored/v1/rows.pb.h"

namespace tenure::broker {

struct SealedCommit {
  CommitNumber number;
  std::vector<Write> writes;
  std::shared_ptr<const stored::Records> log;
};

// Used from the thread that owns the state. Only Load does I/O.
class Journal {
 public:
  Journal(State& state, Archive& archive) : state_(state), archive_(archive) {}

  // Call first, on a new State.
  absl::Status Load(const Store& store);

  // Adds the sweep to the open commit.
  void Include(Sweep sweep);

  // Whether the open commit has anything in it, or a checkpoint is due.
  bool HasWork() const;
  Uptime NextCheckpoint() const;

  // Closes the open commit, with the checkpoints that are due. The caller must store commits in
  // order, and throw the state away if one fails.
  SealedCommit Seal();

  // The size of the stored tasks that retention will remove.
  uint64_t retained_bytes() const { return header_.retained_bytes(); }

 private:
  void WriteNewTasks(Changes& changes);
  void WriteKeys(Changes& changes);
  void WriteCheckpoints(stored::Commit& commit);
  size_t WriteCheckpoint(ObjectId object, stored::Commit& commit);
  void WriteHeader();

  State& state_;
  Archive& archive_;
  CheckpointPacer pacer_;
  stored::Header header_;
  CommitNumber log_start_{};
  std::vector<Write> writes_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_JOURNAL_JOURNAL_H_
