// What the worker has measured of its handlers' speed, and how far ahead that lets it fetch.
#ifndef TENURE_WORKER_PACE_H_
#define TENURE_WORKER_PACE_H_

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "tenure/connection.h"

namespace tenure::sdk {

// Not thread-safe.
class Pace {
 public:
  explicit Pace(int slots) : budget_(kWorkAhead * slots) {}

  void Record(Duration handler_time) {
    quick_streak_ = handler_time < kQuick ? std::min(quick_streak_ + 1, kQuickStreak) : 0;
    busy_ += handler_time;
    // Judging many tasks at a time keeps the credit steady.
    if (++tasks_ < prefetch_ && busy_ < budget_) return;
    const int64_t fits = tasks_ * budget_ / std::max(busy_, Duration(1));
    // It grows in steps, as a few quick tasks say little of the next thousand; and shrinks in
    // steps, as the thread may only have been preempted.
    prefetch_ = std::clamp(fits, prefetch_ / 2, std::min(kGrowth * (prefetch_ + 1), kMostTasks));
    tasks_ = 0;
    busy_ = {};
  }

  // A handler is taking longer than the quick ones before it.
  void NoteStall() { quick_streak_ = 0; }

  // Prefetched tasks waited too long. Only finished tasks raise the prefetch again, so a worker
  // whose slots are stuck doesn't fetch and hand back in a loop.
  void NoteHandBack() {
    prefetch_ = 0;
    tasks_ = 0;
    busy_ = {};
  }

  uint32_t prefetch() const { return static_cast<uint32_t>(prefetch_); }

  // Whether handlers take less time than it does to wake a thread.
  bool quick() const { return quick_streak_ == kQuickStreak; }

 private:
  static constexpr Duration kWorkAhead = std::chrono::milliseconds(5);
  static constexpr int64_t kMostTasks = 8192;
  static constexpr int64_t kGrowth = 4;
  static constexpr Duration kQuick = std::chrono::microseconds(5);
  static constexpr int kQuickStreak = 16;

  const Duration budget_;
  int64_t prefetch_ = 0;
  int64_t tasks_ = 0;
  Duration busy_{0};
  int quick_streak_ = 0;
};

}  // namespace tenure::sdk

#endif  // TENURE_WORKER_PACE_H_
