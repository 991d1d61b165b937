#include "worker/slot_pool.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "proto/limits.h"

namespace tenure::sdk {
namespace {

constexpr Duration kHandBackAfter = std::chrono::milliseconds(100);
constexpr Duration kSoloCheckInterval = std::chrono::milliseconds(1);
constexpr size_t kPrefetchBytes = 32 * kMiB;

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

class SlotPool::Signals {
 public:
  ~Signals() {
    for (std::stop_source& source : sources_) source.request_stop();
  }

  void Add(Slot& slot, StopReason reason) {
    if (auto source = slot.Signal(reason)) sources_.push_back(*std::move(source));
  }

 private:
  std::vector<std::stop_source> sources_;
};

SlotPool::SlotPool(int slots, const Handlers& handlers, Outbox& outbox, Stream& stream)
    : handlers_(handlers), outbox_(outbox), stream_(stream), runners_(slots), pace_(slots) {}

absl::Status SlotPool::Start() {
  try {
    for (Runner& runner : runners_) runner.thread = std::thread([this, &runner] { Work(runner); });
  } catch (const std::system_error& error) {
    return absl::ResourceExhaustedError(absl::StrCat("can't start a thread for each of ",
                                                     runners_.size(), " slots: ", error.what()));
  }
  return absl::OkStatus();
}

void SlotPool::Join() {
  for (Runner& runner : runners_) {
    if (runner.thread.joinable()) runner.thread.join();
  }
}

void SlotPool::Work(Runner& runner) {
  Slot& slot = runner.slot;
  v1::Report report;
  Instant now = Clock::now();
  bool more_waiting = false;
  while (Take(runner, now, &more_waiting)) {
    if (slot.too_late()) {
      outbox_.AddNotStarted(slot.token());
      stream_.Pump();
      continue;
    }
    const auto handler = handlers_.find(slot.lease().queue());
    absl::StatusOr<std::string> returned =
        handler != handlers_.end() ? slot.Run(handler->second)
                                   : absl::InternalError("the worker has no handler for the queue");
    now = Clock::now();
    runner.handler_time = now - slot.start();
    report.Clear();
    slot.Conclude(std::move(returned), now, &report);
    Outbox::Urgency urgency = Outbox::Urgency::kCannotSend;
    if (runner.lost) {
      outbox_.CountRefused();
    } else {
      urgency = outbox_.Add(report);
    }
    // Clearing alone would keep a large result's memory while the slot is idle.
    if (report.result().size() > kKiB) std::string().swap(*report.mutable_result());
    if (urgency == Outbox::Urgency::kFull ||
        (urgency == Outbox::Urgency::kCanSend && !(more_waiting && solo_))) {
      stream_.Pump();
      now = Clock::now();
    }
  }
}

bool SlotPool::Take(Runner& runner, Instant now, bool* more_waiting) {
  Runner* called = nullptr;
  bool expires_first = false;
  {
    MutexLock lock(mutex_);
    Release(runner);
    while (!NeedsRunner()) {
      if (closed_) return false;
      idle_.push_back(&runner);
      while (!runner.called && !closed_) lock.Wait(runner.wake);
      runner.called = calling_ = false;
      now = Clock::now();
    }
    runner.slot.Begin(std::move(waiting_.front()), now);
    waiting_.pop_front();
    runner.busy = true;
    leader_ = &runner;
    ++running_;
    expires_first = runner.slot.expiry() < next_expiry_;
    if (expires_first) next_expiry_ = runner.slot.expiry();
    *more_waiting = !waiting_.empty();
    called = CallRunner();
  }
  if (called != nullptr) called->wake.notify_one();
  if (expires_first) stream_.Wake();
  return true;
}

void SlotPool::Release(Runner& runner) {
  if (!std::exchange(runner.busy, false)) return;
  --running_;
  if (leader_ == &runner) leader_ = nullptr;
  pace_.Record(runner.handler_time);
  if (runner.lost) {
    runner.lost = false;
    --running_lost_;
  }
}

bool SlotPool::NeedsRunner() const { return !waiting_.empty() && (leader_ == nullptr || !solo_); }

SlotPool::Runner* SlotPool::CallRunner() {
  if (calling_ || idle_.empty() || !NeedsRunner()) return nullptr;
  Runner* runner = idle_.back();
  idle_.pop_back();
  runner->called = calling_ = true;
  return runner;
}

void SlotPool::Add(const std::shared_ptr<const v1::WorkResponse>& response, Instant now) {
  const MutexLock lock(mutex_);
  for (const v1::Lease& lease : response->leases()) waiting_.push_back({{response, &lease}, now});
  if (closed_) HandBackAllBut(0);
}

size_t SlotPool::Stop(const google::protobuf::RepeatedPtrField<v1::Stop>& stops) {
  absl::flat_hash_map<uint64_t, StopReason> reasons;
  for (const v1::Stop& stop : stops) {
    StopReason& reason = reasons[stop.lease()];
    if (reason != StopReason::kLeaseLost) reason = DecodeStopReason(stop.reason());
  }
  size_t lost = 0;
  Signals signals;
  const MutexLock lock(mutex_);
  for (Runner& runner : runners_) {
    const auto stop = runner.busy ? reasons.find(runner.slot.token()) : reasons.end();
    if (stop == reasons.end()) continue;
    if (stop->second == StopReason::kLeaseLost && !runner.lost.exchange(true)) ++lost;
    signals.Add(runner.slot, stop->second);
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

Instant SlotPool::Tick(Instant now) {
  Signals signals;
  Runner* called = nullptr;
  Instant next = kNever;
  {
    const MutexLock lock(mutex_);
    if (now >= next_expiry_) SignalExpired(now, signals);
    if (leader_ != nullptr && now - leader_->slot.start() >= kSoloCheckInterval) pace_.NoteStall();
    const size_t free_slots = runners_.size() - running_;
    if (waiting_.size() > free_slots && now - waiting_.front().received >= kHandBackAfter) {
      HandBackAllBut(free_slots);
      pace_.NoteHandBack();
    }
    solo_ = pace_.quick() && waiting_.size() > 1;
    called = CallRunner();
    next = next_expiry_;
    if (!waiting_.empty()) {
      const Instant stale_at = solo_ ? now : waiting_.front().received + kHandBackAfter;
      next = std::min(next, std::max(stale_at, now + kSoloCheckInterval));
    }
    // A slot that is busy with a lost lease rejoins the credit without a report to announce it.
    if (running_lost_ > 0) next = std::min(next, now + kHandBackAfter);
  }
  if (called != nullptr) called->wake.notify_one();
  return next;
}

void SlotPool::SignalExpired(Instant now, Signals& signals) {
  next_expiry_ = kNever;
  for (Runner& runner : runners_) {
    if (!runner.busy) continue;
    if (runner.slot.expiry() <= now) {
      signals.Add(runner.slot, runner.slot.expiry_reason());
    } else {
      next_expiry_ = std::min(next_expiry_, runner.slot.expiry());
    }
  }
}

void SlotPool::HandBackAllBut(size_t kept) {
  for (size_t i = kept; i < waiting_.size(); ++i) outbox_.AddNotStarted(waiting_[i].lease->token());
  waiting_.resize(kept);
}

void SlotPool::Close() {
  const MutexLock lock(mutex_);
  closed_ = true;
  HandBackAllBut(0);
  for (Runner* runner : std::exchange(idle_, {})) runner->wake.notify_one();
}

void SlotPool::Interrupt() {
  Signals signals;
  const MutexLock lock(mutex_);
  for (Runner& runner : runners_) {
    if (runner.busy) signals.Add(runner.slot, StopReason::kShutdown);
  }
}

v1::Credit SlotPool::credit() const {
  v1::Credit credit;
  const MutexLock lock(mutex_);
  if (closed_ || running_lost_ == runners_.size()) return credit;
  credit.set_slots(runners_.size() - running_lost_);
  credit.set_prefetch_tasks(pace_.prefetch());
  credit.set_prefetch_bytes(kPrefetchBytes);
  return credit;
}

void SlotPool::AppendTokens(std::vector<uint64_t>* tokens) const {
  const MutexLock lock(mutex_);
  for (const HeldLease& held : waiting_) tokens->push_back(held.lease->token());
  for (const Runner& runner : runners_) {
    if (runner.busy && !runner.lost) tokens->push_back(runner.slot.token());
  }
}

size_t SlotPool::running() const {
  const MutexLock lock(mutex_);
  return running_;
}

}  // namespace tenure::sdk
