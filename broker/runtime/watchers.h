// The Watch streams of a namespace. Each is told only of the commits that may concern it.
#ifndef TENURE_BROKER_RUNTIME_WATCHERS_H_
#define TENURE_BROKER_RUNTIME_WATCHERS_H_

#include <absl/container/flat_hash_map.h>

#include <list>
#include <memory>
#include <vector>

#include "broker/runtime/event_feed.h"
#include "broker/runtime/loop_context.h"

namespace tenure::broker {

// Used on the loop's thread.
class Watchers {
 public:
  explicit Watchers(const LoopContext& context) : context_(context) {}

  // The request is valid.
  void Add(const std::shared_ptr<EventFeed>& feed, const v1::WatchRequest& request);
  void Remove(const EventFeed& feed);

  // Call with each commit as it is sealed, or with null in a turn that has none.
  void Release(const SealedCommit* commit, const std::vector<ProgressNotice>& progress);

 private:
  struct Watcher {
    std::shared_ptr<EventFeed> feed;
    EventFilter filter;
    // When it is next told where the log has got to. At first, at once.
    Uptime next_word;
  };

  class Topics;

  absl::StatusOr<EventFeed::Start> StartOf(const v1::WatchRequest& request);
  bool IsOver(const EventFilter& filter) const;
  void Tell(const std::shared_ptr<EventFeed>& feed, EventFeed::Update update);

  const LoopContext& context_;
  std::list<Watcher> watchers_;
  absl::flat_hash_map<const EventFeed*, std::list<Watcher>::iterator> by_feed_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_WATCHERS_H_
