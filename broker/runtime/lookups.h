// Calls that want one whole task: now, or when it ends.
#ifndef TENURE_BROKER_RUNTIME_LOOKUPS_H_
#define TENURE_BROKER_RUNTIME_LOOKUPS_H_

#include <absl/functional/any_invocable.h>

#include "broker/journal/task_view.h"
#include "broker/runtime/loop_context.h"
#include "broker/runtime/waitlist.h"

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
  explicit Lookups(const LoopContext& context) : context_(context) {}

  void Add(Caller caller, Lookup lookup);
  // Does nothing if the caller isn't waiting.
  void Abandon(Caller caller);

  void TaskEnded(TaskNumber task);

  void FireTimers();
  Uptime NextDue() const { return waiting_.NextDue(); }

 private:
  Lookup Detach(Lookup lookup);
  void Answer(Lookup lookup);

  const LoopContext& context_;
  Waitlist<TaskNumber, Lookup> waiting_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_LOOKUPS_H_
