#include "worker/slot_pool.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "proto/limits.h"
#include "proto/status_macros.h"

namespace tenure::sdk {
namespace {

constexpr Duration kHandBackAfter = std::chrono::milliseconds(100);
constexpr Duration kSoloCheckInterval = std::chrono::milliseconds(1);
constexpr size_t kPrefetchBytes = 32 * kMiB;

}  // namespace

SlotPool::SlotPool(const WorkerOptions& options, const Handlers& handlers, Outbox& outbox,
                   ProgressBoard& progress, Stream& stream)
    : options_(options),
      slots_(options.slots),
      handlers_(handlers),
      outbox_(outbox),
      stream_(stream),
      // A broker has been reached before any handler runs, so the address isn't in doubt.
      client_({.connection = options.connection, .connect_timeout = kForever, .log = options.log}),
      facilities_{client_, progress, *this},
      pace_(options.slots) {}

absl::Status SlotPool::Start() {
  const MutexLock lock(mutex_);
  while (runners_.size() < slots_) TENURE_RETURN_IF_ERROR(AddRunner());
  return absl::OkStatus();
}

absl::Status SlotPool::AddRunner() {
  Runner& runner = runners_.emplace_back(facilities_, runners_.size());
  try {
    runner.thread = std::thread([this, &runner] { Work(runner); });
  } catch (const std::system_error& error) {
    runners_.pop_back();
    return absl::ResourceExhaustedError(
        absl::StrCat("can't start a thread for handler ", runners_.size() + 1, ": ", error.what()));
  }
  return absl::OkStatus();
}

void SlotPool::Join() {
  std::vector<std::thread> threads;
  {
    const MutexLock lock(mutex_);
    for (Runner& runner : runners_) threads.push_back(std::move(runner.thread));
  }
  for (std::thread& thread : threads) thread.join();
}

void SlotPool::Work(Runner& runner) {
  Slot& slot = runner.slot;
  v1::Report report;
  Instant now = Clock::now();
  bool more_waiting = false;
  while (Take(runner, now, &more_waiting)) {
    if (runner.too_late) {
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
    if (static_cast<size_t>(report.GetCachedSize()) > kKiB || runner.lost) report = v1::Report();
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
    runner.too_late =
        runner.slot.too_late() || (runner.slot.exclusive() && Clock::now() >= exclusive_until_);
    SetState(runner, Runner::State::kActive);
    leader_ = &runner;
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
  if (!runner.busy()) return;
  SetState(runner, Runner::State::kIdle);
  runner.waits = 0;
  pace_.Record(runner.handler_time - std::exchange(runner.parked_time, {}));
  if (std::exchange(runner.stuck, false)) --stuck_;
  if (runner.lost) {
    runner.lost = false;
    --running_lost_;
  }
}

void SlotPool::SetState(Runner& runner, Runner::State state) {
  using State = Runner::State;
  const State old = std::exchange(runner.state, state);
  active_ += (state == State::kActive) - (old == State::kActive);
  parked_ += (state == State::kParked) - (old == State::kParked);
  if (resuming_ > 0) slot_freed_.notify_all();
  resuming_ += (state == State::kResuming) - (old == State::kResuming);
  if (state != State::kActive && leader_ == &runner) leader_ = nullptr;
}

size_t SlotPool::FreeSlots() const { return slots_ - std::min(slots_, active_ + resuming_); }

bool SlotPool::NeedsRunner() const {
  return !waiting_.empty() && (leader_ == nullptr || !solo_) && FreeSlots() > 0;
}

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

Instant SlotPool::Tick(Instant now) {
  Signals signals(options_.log);
  Runner* called = nullptr;
  Instant next = kNever;
  {
    const MutexLock lock(mutex_);
    if (now >= next_expiry_) SignalExpired(now, signals);
    const Instant guard_at = GuardExclusive(now, signals);
    if (now >= next_stuck_) NoteStuck(now, signals);
    if (leader_ != nullptr && now - leader_->slot.start() >= kSoloCheckInterval) pace_.NoteStall();
    const size_t free_slots = FreeSlots();
    if (waiting_.size() > free_slots && now - waiting_.front().received >= kHandBackAfter) {
      HandBackAllBut(free_slots);
      pace_.NoteHandBack();
    }
    solo_ = pace_.quick() && waiting_.size() > 1;
    called = CallRunner();
    next = std::min({next_expiry_, next_stuck_, guard_at});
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

v1::Credit SlotPool::credit() const {
  v1::Credit credit;
  const MutexLock lock(mutex_);
  if (closed_ || running_lost_ >= slots_ + parked_) return credit;
  credit.set_slots(slots_ + parked_ - running_lost_);
  credit.set_prefetch_tasks(pace_.prefetch());
  credit.set_prefetch_bytes(kPrefetchBytes);
  return credit;
}

void SlotPool::AppendTokens(std::vector<uint64_t>* tokens) const {
  const MutexLock lock(mutex_);
  for (const HeldLease& held : waiting_) tokens->push_back(held.lease->token());
  for (const Runner& runner : runners_) {
    if (runner.busy() && !runner.lost) tokens->push_back(runner.slot.token());
  }
}

size_t SlotPool::running() const {
  const MutexLock lock(mutex_);
  return active_ + parked_ + resuming_;
}

size_t SlotPool::stuck() const {
  const MutexLock lock(mutex_);
  return stuck_;
}

}  // namespace tenure::sdk
