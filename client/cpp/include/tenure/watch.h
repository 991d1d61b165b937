// Follows the events of a task, group, queue or namespace.
//
//   auto watch = client.Watch({.queue = "resize"}, {.next = [](const tenure::Event& event) {...}});
#ifndef TENURE_WATCH_H_
#define TENURE_WATCH_H_

#include <absl/status/status.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tenure/event.h"

namespace tenure {
namespace sdk {
class Watcher;
}  // namespace sdk

// An event must match every filter that is set; with none, the whole namespace.
struct WatchOptions {
  // Only this task. The watch is done when it has ended.
  std::string task_id;
  // Only this group and all below it. The watch is done when it is complete.
  std::string group;
  std::string queue;
  // Only tasks that enter one of these states.
  std::vector<TaskState> states;
  // Start after this. Empty means from now.
  std::string cursor;
  bool include_results = false;
};

// Any function may be empty. They run one at a time on the watch's own thread, may block and may
// use the client, and must not throw. A slow one holds back only its own stream.
struct Observer {
  // Each event once and in order, through restarts of the broker.
  std::function<void(const Event&)> next;
  // The latest progress of matching tasks. Values may be skipped, or repeat after a reconnect.
  std::function<void(const TaskProgress&)> progress;
  // At most one of these two runs, once and last. OUT_OF_RANGE means that the watch fell behind the
  // events that the broker keeps.
  std::function<void(const absl::Status&)> error;
  std::function<void()> done;
};

// A watch that has begun. Its methods are safe on any thread.
class Subscription {
 public:
  // For the library's own use: subscriptions come from Client::Watch.
  explicit Subscription(std::unique_ptr<sdk::Watcher> watcher);
  Subscription(Subscription&&) noexcept;
  Subscription& operator=(Subscription&&) noexcept;
  // Stops, and waits for the observer to return. Not for the observer's own thread.
  ~Subscription();

  // Ends the watch, with neither `error` nor `done`. Returns at once. An observer may call it, and
  // then gets nothing more.
  void Stop() const;

  // Waits for the end: OK when done, CANCELLED when stopped, or the error. After `limit`,
  // DEADLINE_EXCEEDED, and the watch goes on. Not for the observer's own thread.
  absl::Status Wait(Duration limit = kForever) const;

  // Resumes after the last event from which the observer has returned.
  std::string cursor() const;

 private:
  std::unique_ptr<sdk::Watcher> watcher_;
};

}  // namespace tenure

#endif  // TENURE_WATCH_H_
