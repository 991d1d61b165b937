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
  auto loaded = std::make_unique<Loaded>(std::move(store), environment);
  TENURE_RETURN_IF_ERROR(loaded->journal.Load());
  loaded->state.now.wall = environment.wall_clock();
  return absl::WrapUnique(new Loop(std::move(loaded), environment, threads, seed));
}

Loop::Loop(std::unique_ptr<Loaded> loaded, const Environment& environment, Threads threads,
           uint64_t seed)
    : loaded_(std::move(loaded)),
      engine_(loaded_->state, seed, environment.retention.time),
      pipeline_(*loaded_->store, loaded_->archive, environment, threads.inbox, threads.committer,
                loaded_->journal.position().commit),
      context_{loaded_->state, engine_,          loaded_->journal, pipeline_,
               environment,    loaded_->archive, threads.inbox} {}

Duration Loop::Turn(Now now, std::deque<Job> jobs) {
  loaded_->state.now = now;
  engine_.completion().SetShortage(context_.environment.headroom.CheckRoomToFanOut());
  // Jobs come before timers, so that a heartbeat in the inbox saves its worker.
  for (; !jobs.empty(); jobs.pop_front()) jobs.front()();
  if (!shutting_down_) {
    has_room_ = engine_.timetable().NextDue() > now.wall ||
                context_.environment.headroom.CheckRoomToSubmit().ok();
    engine_.FireTimers(has_room_);
    lookups_.FireTimers();
    group_waits_.FireTimers();
    retention_.Advance();
  }
  admission_.Advance();
  prereader_.Advance();
  if (pipeline_.ready()) {
    Commit();
    // What didn't fit that commit goes into the next, while it syncs.
    if (admission_.has_waiting() && !pipeline_.ready()) admission_.Advance();
  }
  return TimeToNextTurn();
}

void Loop::Commit() {
  Engine::News news =
      engine_.CloseCommit(!shutting_down_ && context_.environment.headroom.HasRoomToLease());
  workers_.Release(std::move(news.workers));
  for (const stored::Record& record : loaded_->state.changes().log->records()) {
    if (!IsFinal(record.step().state())) continue;
    awaited_.TaskEnded(record.step());
    lookups_.TaskEnded(TaskNumber{record.step().task()});
  }
  awaited_.ReleaseAnswers();
  group_waits_.GroupsChanged(news.changed_groups);

  std::optional<SealedCommit> commit;
  if (loaded_->journal.TimeToNextWork() <= Duration::zero()) commit = loaded_->journal.Seal();
  watchers_.Release(commit ? &*commit : nullptr, news.progress);
  pipeline_.Release(std::move(commit));
}

Duration Loop::TimeToNextTurn() const {
  if (shutting_down_) return kTick;
  const Uptime due = std::min({lookups_.NextDue(), group_waits_.NextDue(), retention_.NextDue()});
  const Duration sleep =
      std::min(due - loaded_->state.now.up,
               engine_.NeedsTicks() || admission_.has_waiting() ? kTick : kLongestSleep);
  // The end of a sync brings a turn of its own. Until then, more work would only swell the commit.
  if (!pipeline_.ready()) return sleep;
  return std::min({sleep, loaded_->journal.TimeToNextWork(), engine_.TimeToNextWork(has_room_)});
}

}  // namespace tenure::broker
