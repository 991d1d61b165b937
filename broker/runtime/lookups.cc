#include "broker/runtime/lookups.h"

namespace tenure::broker {

void Lookups::Add(Caller caller, Lookup lookup) {
  if (lookup.wait == Duration::zero() || !context_.engine.IsUnfinished(lookup.task)) {
    Answer(std::move(lookup));
    return;
  }
  const Key key(lookup.task.number, ++count_);
  const Uptime give_up_at =
      lookup.wait == Duration::max() ? Uptime::max() : context_.state.now.up + lookup.wait;
  if (lookup.holds_tether) context_.engine.tethers().Attach(lookup.task.number);
  timers_.Add(give_up_at, key);
  by_caller_[caller] = key;
  waiting_.emplace(key, Waiting{caller, give_up_at, std::move(lookup)});
}

void Lookups::Abandon(Caller caller) {
  if (const auto key = by_caller_.find(caller); key != by_caller_.end()) Take(key->second);
}

void Lookups::TaskEnded(TaskNumber task) {
  while (!waiting_.empty()) {
    const auto first = waiting_.lower_bound(Key(task, 0));
    if (first == waiting_.end() || first->first.first != task) return;
    Answer(Take(first->first));
  }
}

void Lookups::FireTimers() {
  while (const std::optional<Key> key = timers_.PopDue(context_.state.now.up)) Answer(Take(*key));
}

Lookup Lookups::Take(Key key) {
  Waiting waiting = std::move(waiting_.extract(key).mapped());
  timers_.Remove(waiting.give_up_at, key);
  by_caller_.erase(waiting.caller);
  if (waiting.lookup.holds_tether) context_.engine.tethers().Detach(waiting.lookup.task.number);
  return std::move(waiting.lookup);
}

void Lookups::Answer(Lookup lookup) {
  TaskSnapshot snapshot = context_.engine.Snapshot(lookup.task);
  Job read = [&archive = context_.archive, snapshot = std::move(snapshot),
              lookup = std::move(lookup)]() mutable {
    lookup.done(ReadTask(archive, snapshot, lookup.parts));
  };
  context_.pipeline.AfterCommit(
      [&readers = context_.environment.readers, read = std::move(read)]() mutable {
        readers.Post(std::move(read));
      });
}

}  // namespace tenure::broker
