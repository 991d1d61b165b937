#include "broker/runtime/loop.h"

#include <absl/memory/memory.h>

#include <algorithm>

#include "proto/status_macros.h"

namespace tenure::broker {
namespace {

// How finely leases and waits for room are timed.
constexpr Duration kTick = std::chrono::milliseconds(50);
// Also how soon a step of the wall clock is noticed.
constexpr Duration kLongestSleep = std::chrono::seconds(1);

}  // namespace

absl::StatusOr<std::unique_ptr<Loop>> Loop::Load(std::unique_ptr<Store> store,
                                                 const Environment& environment, Threads threads,
                                                 uint64_t seed) {
  auto loaded = std::make_unique<Loaded>(std::move(store), environment.spec_cache);
  TENURE_RETURN_IF_ERROR(loaded->journal.Load(*loaded->store));
  loaded->state.now.wall = environment.wall_clock();
  return absl::WrapUnique(new Loop(std::move(loaded), environment, threads, seed));
}

Loop::Loop(std::unique_ptr<Loaded> loaded, const Environment& environment, Threads threads,
           uint64_t seed)
    : loaded_(std::move(loaded)),
      engine_(loaded_->state, seed),
      pipeline_(*loaded_->store, environment, threads.inbox, threads.committer,
                CommitNumber{Raw(loaded_->state.unsaved.commit()) - 1}),
      context_{loaded_->state, engine_, pipeline_, environment, loaded_->archive, threads.inbox},
      admission_(context_),
      workers_(context_),
      awaited_(context_),
      lookups_(context_),
      retention_(context_, *loaded_->store, loaded_->journal) {}

Duration Loop::Turn(Now now, std::deque<Job> jobs) {
  loaded_->state.now = now;
  // Jobs come before timers, so that a heartbeat in the inbox saves its worker.
  for (; !jobs.empty(); jobs.pop_front()) jobs.front()();
  admission_.Advance();
  if (!shutting_down_) {
    engine_.FireTimers();
    lookups_.FireTimers();
    retention_.Advance();
  }
  if (pipeline_.ready()) Commit();
  return TimeToNextTurn();
}

void Loop::Commit() {
  if (!shutting_down_ && context_.environment.headroom.HasRoomToLease()) engine_.Dispatch();
  for (const stored::Record& record : loaded_->state.changes().log->records()) {
    if (record.step().state() == v1::TASK_STATE_UNSPECIFIED) continue;
    awaited_.TaskEnded(record.step());
    lookups_.TaskEnded(TaskNumber{record.step().task()});
  }
  workers_.ReleaseNotices();
  awaited_.ReleaseAnswers();
  Journal& journal = loaded_->journal;
  pipeline_.Release(journal.HasWork() ? std::optional(journal.Seal()) : std::nullopt);
}

Duration Loop::TimeToNextTurn() const {
  const Now now = loaded_->state.now;
  if (shutting_down_) return kTick;
  Uptime due = now.up + (engine_.NeedsTicks() || admission_.has_waiting() ? kTick : kLongestSleep);
  due = std::min({due, lookups_.NextDue(), retention_.NextDue()});
  // The end of a sync brings a turn of its own. Until then, due timers would only swell the commit.
  if (!pipeline_.ready()) return due - now.up;
  due = std::min(due, loaded_->journal.NextCheckpoint());
  return std::min(due - now.up, engine_.NextDue() - now.wall);
}

}  // namespace tenure::broker
