// Decides when to checkpoint. Waiting lets most tasks finish before their page is ever saved, and
// not waiting too long bounds both replay and the history that memory holds.
#ifndef TENURE_BROKER_JOURNAL_CHECKPOINT_PACER_H_
#define TENURE_BROKER_JOURNAL_CHECKPOINT_PACER_H_

#include <deque>

#include "broker/core/types.h"

namespace tenure::broker {

// Checkpoints may write one byte for each byte of records, and a trickle besides so that an idle
// broker catches up.
class CheckpointPacer {
 public:
  // Call for each commit in order, before it saves anything.
  void NoteCommit(CommitNumber commit, size_t record_bytes, Uptime now);
  void NoteSaved(size_t bytes) { allowance_bytes_ -= static_cast<int64_t>(bytes); }
  void ForgetBefore(CommitNumber commit);

  // When to save the object that first changed in `commit`, if no more records come.
  Uptime DueTime(CommitNumber commit) const;

 private:
  struct Mark {
    CommitNumber commit;
    uint64_t log_bytes_before;
    Uptime time;
  };

  std::deque<Mark> marks_;
  uint64_t log_bytes_ = 0;
  int64_t allowance_bytes_ = 0;
  Uptime allowance_time_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_JOURNAL_CHECKPOINT_PACER_H_
