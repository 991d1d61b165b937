// The log's records, read as events.
#ifndef TENURE_BROKER_JOURNAL_EVENTS_H_
#define TENURE_BROKER_JOURNAL_EVENTS_H_

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <bitset>
#include <memory>
#include <optional>
#include <string>

#include "broker/core/task_id.h"
#include "broker/journal/archive.h"
#include "tenure/stored/v1/rows.pb.h"
#include "tenure/v1/event.pb.h"

namespace tenure::broker {

// A place between two events. The incarnation is that of the load which made the commit, so a
// cursor from before a restore can't be taken for a later commit of the same number.
struct EventCursor {
  static constexpr uint32_t kEnd = ~uint32_t{0};

  static std::optional<EventCursor> Parse(const std::string& text);
  std::string Format() const;

  Incarnation incarnation{};
  CommitNumber commit{};
  // How many of the commit's events lie before it.
  uint32_t events = kEnd;
};

struct EventFilter {
  bool MatchesLabel(const stored::Label& label) const;

  std::optional<TaskId> task;
  GroupNumber group{};
  std::string queue;
  // Empty means all, and groups' events too.
  std::bitset<v1::TaskState_ARRAYSIZE> states;
  bool results = false;
  bool progress = false;
};

struct LoggedCommit {
  CommitNumber number{};
  Incarnation incarnation{};
  std::shared_ptr<const stored::Records> log;
};

// Reads commits from `first`, up to `last` or a bound on their size. OUT_OF_RANGE if `first` is
// gone.
absl::StatusOr<std::vector<LoggedCommit>> ReadCommits(const Store& store, CommitNumber first,
                                                      CommitNumber last);

absl::Status CursorTooOld();

// Fills one response. It blocks to read large results and errors.
class EventPacker {
 public:
  EventPacker(const Archive& archive, const EventFilter& filter, v1::WatchResponse& response)
      : archive_(archive), filter_(filter), response_(response) {}

  // Adds the commit's matching events after the first `skip` of all, and returns where it got to.
  absl::StatusOr<EventCursor> Add(const LoggedCommit& commit, uint32_t skip);
  bool full() const;

 private:
  void AddRecord(const stored::Record& record);
  void AddStep(const stored::Step& step);
  // Each counts one event, and returns it to be filled in if it is wanted.
  v1::Event* NextEvent(int64_t time, bool matches);
  v1::TaskEvent* NextTaskEvent(int64_t time, uint64_t task, uint32_t label, v1::TaskState state);

  const Archive& archive_;
  const EventFilter& filter_;
  v1::WatchResponse& response_;
  size_t bytes_ = 0;
  absl::Status status_;

  // Of the commit in hand.
  const stored::Records* log_ = nullptr;
  std::vector<bool> matching_labels_;
  uint32_t skip_ = 0;
  EventCursor cursor_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_JOURNAL_EVENTS_H_
