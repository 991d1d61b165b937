// SlotPool::Park and Resume: a handler that waits for a child lends its slot to another thread.
#include <absl/strings/str_cat.h>

#include <utility>

#include "proto/limits.h"
#include "proto/status_macros.h"
#include "worker/slot_pool.h"

namespace tenure::sdk {

absl::Status SlotPool::Park(size_t slot_number, uint64_t token) {
  Runner* called = nullptr;
  {
    const MutexLock lock(mutex_);
    Runner& runner = runners_[slot_number];
    if (!runner.holds(token)) return absl::OkStatus();
    if (runner.state == Runner::State::kActive) {
      if (slots_ + parked_ + resuming_ >= kMaxSlots) {
        return absl::ResourceExhaustedError(absl::StrCat(
            "can't wait for a child: the worker's slots and waiting handlers are at the limit of ",
            kMaxSlots));
      }
      if (!closed_ && runners_.size() <= slots_ + parked_ + resuming_) {
        TENURE_RETURN_IF_ERROR(AddRunner());
      }
      runner.parked_at = Clock::now();
    }
    ++runner.waits;
    SetState(runner, Runner::State::kParked);
    pace_.NoteStall();
    called = CallRunner();
  }
  if (called != nullptr) called->wake.notify_one();
  stream_.Wake();
  return absl::OkStatus();
}

void SlotPool::Resume(size_t slot_number, uint64_t token, const std::stop_token& stop) {
  const std::stop_callback wake(stop, [this] {
    const MutexLock lock(mutex_);
    slot_freed_.notify_all();
  });
  {
    const MutexLock lock(mutex_);
    Runner& runner = runners_[slot_number];
    if (!runner.holds(token) || --runner.waits > 0) return;
    SetState(runner, Runner::State::kResuming);
  }
  // The credit falls now, so that the next free slot isn't given away.
  stream_.Wake();
  MutexLock lock(mutex_);
  Runner& runner = runners_[slot_number];
  while (runner.holds(token) && runner.state == Runner::State::kResuming) {
    // A handler that has been asked to stop needs no slot to do so.
    if (active_ < slots_ || stop.stop_requested()) {
      runner.parked_time += Clock::now() - runner.parked_at;
      SetState(runner, Runner::State::kActive);
    } else {
      lock.Wait(slot_freed_);
    }
  }
}

}  // namespace tenure::sdk
