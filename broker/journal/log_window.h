// How much of the log stays once replay no longer needs it, so that watchers can resume.
#ifndef TENURE_BROKER_JOURNAL_LOG_WINDOW_H_
#define TENURE_BROKER_JOURNAL_LOG_WINDOW_H_

#include <optional>

#include "broker/core/types.h"
#include "tenure/stored/v1/rows.pb.h"

namespace tenure::broker {

// It keeps its segments in the header, and deletes a segment at a time.
class LogWindow {
 public:
  LogWindow(stored::Header& header, Duration time) : header_(header), time_(time) {}

  void NoteCommit(CommitNumber commit, size_t bytes, bool has_records, WallTime now);

  // Call after the header's start of replay is set. Returns the range of commits to delete, if any.
  std::optional<std::pair<CommitNumber, CommitNumber>> Trim(WallTime now);

  // When a commit would trim some records.
  WallTime NextDue() const;

 private:
  stored::Header& header_;
  const Duration time_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_JOURNAL_LOG_WINDOW_H_
