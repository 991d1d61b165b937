// What one Watch stream has yet to send. A watcher that keeps up is served from the commits in
// memory, and one that doesn't reads the log from the store, so a slow one holds nothing and slows
// nobody.
#ifndef TENURE_BROKER_RUNTIME_EVENT_FEED_H_
#define TENURE_BROKER_RUNTIME_EVENT_FEED_H_

#include <absl/container/btree_map.h>
#include <absl/synchronization/mutex.h>

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "broker/core/completion.h"
#include "broker/journal/events.h"
#include "broker/runtime/loop_context.h"
#include "broker/runtime/outgoing.h"

namespace tenure::broker {

// Thread-safe. All that it is told must be durable, and in order.
class EventFeed : public std::enable_shared_from_this<EventFeed> {
 public:
  struct Start {
    EventFilter filter;
    // Where the caller is, and where the log has got to.
    EventCursor from;
    EventCursor now;
    // A task to check the existence of first.
    std::optional<TaskSnapshot> task;
  };

  struct Update {
    // A commit that may have matching events, with its size.
    std::optional<LoggedCommit> commit;
    size_t commit_bytes = 0;
    std::vector<ProgressNotice> progress;
    // If set, there is nothing else for it up to here, and the caller should hear so.
    std::optional<EventCursor> idle_until;
    // If set, the stream ends after all of this.
    std::optional<absl::Status> end;
  };

  EventFeed(const LoopContext& context, Wake wake) : context_(context), wake_(std::move(wake)) {}

  void Begin(Start start);
  void Add(Update update);
  Outgoing Pull();

 private:
  // Commits that the caller is yet to see. With no log in memory, they are read from the store.
  struct Stretch {
    CommitNumber first;
    CommitNumber last;
    std::shared_ptr<const stored::Records> log;
    Incarnation incarnation{};
    size_t bytes = 0;
  };

  void Enqueue(Stretch stretch) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void StartPacking() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Pack();
  absl::Status PackEvents(v1::WatchResponse& response);
  absl::Status TakeCommits();

  const LoopContext& context_;
  const Wake wake_;

  // Only for the one Pack that runs at a time.
  Start start_;
  EventCursor cursor_;
  std::deque<LoggedCommit> in_hand_;
  std::optional<Stretch> unread_;
  bool greeted_ = false;

  absl::Mutex mutex_;
  std::deque<Stretch> stretches_ ABSL_GUARDED_BY(mutex_);
  size_t held_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::btree_map<TaskNumber, ProgressNotice> progress_ ABSL_GUARDED_BY(mutex_);
  std::optional<EventCursor> idle_until_ ABSL_GUARDED_BY(mutex_);
  std::optional<absl::Status> end_ ABSL_GUARDED_BY(mutex_);
  // Whether there may be something to pack, whether that is under way, and what came of it.
  bool has_news_ ABSL_GUARDED_BY(mutex_) = false;
  bool packing_ ABSL_GUARDED_BY(mutex_) = false;
  std::optional<Outgoing> packed_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_EVENT_FEED_H_
