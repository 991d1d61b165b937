#include "broker/journal/checkpoint_pacer.h"

#include <algorithm>

#include "proto/limits.h"

namespace tenure::broker {
namespace {

// An object is saved when its oldest change is this old, or this far back in the log.
constexpr std::chrono::seconds kSaveAfterTime{1};
constexpr uint64_t kSaveAfterLogBytes = 8 * kMiB;
// This far back, it is saved whatever that costs.
constexpr uint64_t kMaxReplayBytes = 64 * kMiB;

constexpr int64_t kTrickleBytesPerMicrosecond = 4;
constexpr int64_t kMaxAllowanceBytes = 1 * kMiB;

}  // namespace

void CheckpointPacer::NoteCommit(CommitNumber commit, size_t record_bytes, Uptime now) {
  marks_.push_back({commit, log_bytes_, now});
  log_bytes_ += record_bytes;
  const int64_t trickle = (now - allowance_time_).count() * kTrickleBytesPerMicrosecond;
  allowance_bytes_ =
      std::clamp(allowance_bytes_ + trickle, -kMaxAllowanceBytes, kMaxAllowanceBytes) +
      static_cast<int64_t>(record_bytes);
  allowance_time_ = now;
}

void CheckpointPacer::ForgetBefore(CommitNumber commit) {
  while (!marks_.empty() && marks_.front().commit < commit) marks_.pop_front();
}

Uptime CheckpointPacer::DueTime(CommitNumber commit) const {
  if (marks_.empty() || commit > marks_.back().commit) return Uptime::max();
  const Mark& mark = marks_[Raw(commit) - Raw(marks_.front().commit)];
  const uint64_t log_bytes_since = log_bytes_ - mark.log_bytes_before;
  if (log_bytes_since > kMaxReplayBytes) return mark.time;
  const Uptime ripe = log_bytes_since > kSaveAfterLogBytes ? mark.time : mark.time + kSaveAfterTime;
  if (allowance_bytes_ > 0) return ripe;
  // Waiting for a good share spares a commit for each object.
  const int64_t wanted_bytes = kMaxAllowanceBytes / 4 - allowance_bytes_;
  return std::max(ripe, allowance_time_ + Duration(wanted_bytes / kTrickleBytesPerMicrosecond));
}

}  // namespace tenure::broker
