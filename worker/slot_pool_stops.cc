// The parts of SlotPool that ask handlers to stop, and notice those that don't.
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <utility>

#include "worker/slot_pool.h"

namespace tenure::sdk {
namespace {

StopReason DecodeStopReason(v1::StopReason reason) {
  switch (reason) {
    case v1::STOP_REASON_TIMEOUT:
      return StopReason::kTimeout;
    case v1::STOP_REASON_DEADLINE:
      return StopReason::kDeadline;
    case v1::STOP_REASON_LEASE_LOST:
      return StopReason::kLeaseLost;
    default:
      return StopReason::kCancelled;
  }
}

}  // namespace

size_t SlotPool::Stop(const google::protobuf::RepeatedPtrField<v1::Stop>& stops) {
  absl::flat_hash_map<uint64_t, StopReason> reasons;
  for (const v1::Stop& stop : stops) {
    StopReason& reason = reasons[stop.lease()];
    if (reason != StopReason::kLeaseLost) reason = DecodeStopReason(stop.reason());
  }
  size_t lost = 0;
  Signals signals(options_.log);
  const MutexLock lock(mutex_);
  for (Runner& runner : runners_) {
    const auto stop = runner.busy() ? reasons.find(runner.slot.token()) : reasons.end();
    if (stop == reasons.end()) continue;
    if (stop->second == StopReason::kLeaseLost && !runner.lost.exchange(true)) ++lost;
    Signal(runner, stop->second, signals);
    if (runner.lost && runner.slot.exclusive()) {
      signals.sources.push_back(runner.slot.kill_source());
    }
  }
  running_lost_ += lost;
  std::erase_if(waiting_, [&](const HeldLease& held) {
    const auto stop = reasons.find(held.lease->token());
    if (stop == reasons.end()) return false;
    if (stop->second != StopReason::kLeaseLost) outbox_.AddNotStarted(stop->first);
    return true;
  });
  return lost;
}

void SlotPool::Interrupt() {
  {
    Signals signals(options_.log);
    const MutexLock lock(mutex_);
    for (Runner& runner : runners_) {
      if (runner.busy()) Signal(runner, StopReason::kShutdown, signals);
    }
    if (signals.sources.empty()) return;
  }
  stream_.Wake();
}

void SlotPool::SignalExpired(Instant now, Signals& signals) {
  next_expiry_ = kNever;
  for (Runner& runner : runners_) {
    if (!runner.busy()) continue;
    if (runner.slot.expiry() <= now) {
      Signal(runner, runner.slot.expiry_reason(), signals);
    } else {
      next_expiry_ = std::min(next_expiry_, runner.slot.expiry());
    }
  }
}

void SlotPool::NoteRenewed(Instant sent_at) {
  const MutexLock lock(mutex_);
  // The last quarter is for the handlers to return in.
  exclusive_until_ = std::max(exclusive_until_, sent_at + options_.lease_period * 3 / 4);
}

Instant SlotPool::GuardExclusive(Instant now, Signals& signals) {
  if (now < exclusive_until_) return exclusive_until_;
  const Instant kill_at = exclusive_until_ + options_.lease_period / 8;
  size_t stopped = 0;
  for (Runner& runner : runners_) {
    if (!runner.busy() || !runner.slot.exclusive()) continue;
    if (runner.slot.stop_reason() == StopReason::kNone) ++stopped;
    Signal(runner, StopReason::kDisconnected, signals);
    if (now >= kill_at) signals.sources.push_back(runner.slot.kill_source());
  }
  if (stopped > 0) {
    signals.lines.push_back(absl::StrCat("no broker has renewed the leases; stopping ", stopped,
                                         " running task(s) that hold a semaphore or mailbox"));
  }
  return now < kill_at ? kill_at : kNever;
}

void SlotPool::Signal(Runner& runner, StopReason reason, Signals& signals) {
  std::optional<std::stop_source> source = runner.slot.Signal(reason);
  if (!source) return;
  signals.sources.push_back(*std::move(source));
  next_stuck_ = std::min(next_stuck_, After(runner.slot.signalled_at(), options_.stuck_after));
}

void SlotPool::NoteStuck(Instant now, Signals& signals) {
  next_stuck_ = kNever;
  for (Runner& runner : runners_) {
    const Slot& slot = runner.slot;
    if (!runner.busy() || runner.stuck || slot.stop_reason() == StopReason::kNone) continue;
    if (const Instant at = After(slot.signalled_at(), options_.stuck_after); now < at) {
      next_stuck_ = std::min(next_stuck_, at);
      continue;
    }
    runner.stuck = true;
    signals.lines.push_back(
        absl::StrCat("the handler of task ", slot.task_id(), " is stuck: it was asked to stop (",
                     Name(slot.stop_reason()), ") ", DurationText(options_.stuck_after), " ago; ",
                     ++stuck_, " of ", slots_, " slot(s) are stuck"));
  }
}

}  // namespace tenure::sdk
