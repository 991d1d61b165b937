// Calls that want one whole task: now, or when it ends.
#ifndef TENURE_BROKER_RUNTIME_LOOKUPS_H_
#define TENURE_BROKER_RUNTIME_LOOKUPS_H_

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>
#include <absl/functional/any_invocable.h>

#include "broker/core/timer_queue.h"
#include "broker/journal/task_view.h"
#include "broker/runtime/loop_context.h"

namespace tenure::broker {

struct Lookup {
  TaskId task;
  TaskParts parts;
  // How long to wait for the task to end. Duration::max() is for ever.
  Duration wait{};
  // While it waits, it counts as a caller of a task that was submitted by Run.
  bool holds_tether = false;
  // Runs on another thread, unless the lookup is abandoned first.
  absl::AnyInvocable<void(absl::StatusOr<v1::Task>)> done;
};

// Used on the loop's thread.
class Lookups {
 public:
  // Any address that stays the caller's until it abandons the lookup or is answered.
  using Caller = const void*;

  explicit Lookups(const LoopContext& context) : context_(context) {}

  void Add(Caller caller, Lookup lookup);
  // Does nothing if the caller isn't waiting.
  void Abandon(Caller caller);

  void TaskEnded(TaskNumber task);

  void FireTimers();
  Uptime NextDue() const { return timers_.NextDue(); }

 private:
  // The task, and a number that counts lookups.
  using Key = std::pair<TaskNumber, uint64_t>;

  struct Waiting {
    Caller caller;
    Uptime give_up_at;
    Lookup lookup;
  };

  Lookup Take(Key key);
  void Answer(Lookup lookup);

  const LoopContext& context_;
  uint64_t count_ = 0;
  absl::btree_map<Key, Waiting> waiting_;
  absl::flat_hash_map<Caller, Key> by_caller_;
  TimerQueue<Uptime, Key> timers_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_LOOKUPS_H_
