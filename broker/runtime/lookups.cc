#include "broker/runtime/lookups.h"

namespace tenure::broker {

void Lookups::Add(Caller caller, Lookup lookup) {
  if (!context_.engine.IsUnfinished(lookup.task) || lookup.wait == Duration::zero()) {
    Answer(std::move(lookup));
    return;
  }
  const TaskNumber task = lookup.task.number;
  const Duration wait = lookup.wait;
  if (lookup.holds_tether) context_.engine.tethers().Attach(task);
  waiting_.Add(caller, task, context_.state.now.up, wait, std::move(lookup));
}

void Lookups::Abandon(Caller caller) {
  if (std::optional<Lookup> lookup = waiting_.TakeOf(caller)) Detach(*std::move(lookup));
}

void Lookups::TaskEnded(TaskNumber task) {
  if (waiting_.empty()) return;
  for (Lookup& lookup : waiting_.TakeIf(task, [](const Lookup&) { return true; })) {
    Answer(Detach(std::move(lookup)));
  }
}

void Lookups::FireTimers() {
  while (std::optional<Lookup> lookup = waiting_.TakeDue(context_.state.now.up)) {
    Answer(Detach(*std::move(lookup)));
  }
}

Lookup Lookups::Detach(Lookup lookup) {
  if (lookup.holds_tether) context_.engine.tethers().Detach(lookup.task.number);
  return lookup;
}

void Lookups::Answer(Lookup lookup) {
  TaskSnapshot snapshot = Camera(context_.state).Take(lookup.task);
  Job read = [&archive = context_.archive, snapshot = std::move(snapshot),
              lookup = std::move(lookup)]() mutable {
    lookup.done(TaskViewer(archive).ReadTask(snapshot, lookup.parts));
  };
  context_.pipeline.AfterCommit(
      [&readers = context_.environment.readers, read = std::move(read)]() mutable {
        readers.Post(std::move(read));
      });
}

}  // namespace tenure::broker
