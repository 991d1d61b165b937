#include "broker/journal/log_window.h"

#include <algorithm>

#include "proto/limits.h"

namespace tenure::broker {
namespace {

constexpr int kSegments = 16;
constexpr uint64_t kMaxEventBytes = 256 * kMiB;

}  // namespace

void LogWindow::NoteCommit(CommitNumber commit, size_t bytes, bool has_records, WallTime now) {
  stored::LogSegment* last =
      header_.segments().empty() ? nullptr : &*header_.mutable_segments()->rbegin();
  const Duration span = std::max<Duration>(time_ / kSegments, std::chrono::milliseconds(100));
  if (last == nullptr || last->bytes() >= kMaxEventBytes / kSegments ||
      std::chrono::abs(now - FromStored(last->opened_at())) >= span) {
    last = header_.add_segments();
    last->set_first_commit(Raw(commit));
    last->set_opened_at(ToStored(now));
  }
  last->set_bytes(last->bytes() + bytes);
  if (has_records) last->set_last_record_at(ToStored(now));
}

std::optional<std::pair<CommitNumber, CommitNumber>> LogWindow::Trim(WallTime now) {
  auto& segments = *header_.mutable_segments();
  uint64_t bytes = 0;
  for (const stored::LogSegment& segment : segments) bytes += segment.bytes();
  int dropped = 0;
  for (; dropped + 1 < segments.size(); ++dropped) {
    const stored::LogSegment& segment = segments[dropped];
    const WallTime last_use = FromStored(std::max(segment.opened_at(), segment.last_record_at()));
    bytes -= segment.bytes();
    // The count bounds the header, whatever the clock does.
    const bool is_spare = now - last_use >= time_ || bytes >= kMaxEventBytes ||
                          segments.size() - dropped > 4 * kSegments;
    if (!is_spare || segments[dropped + 1].first_commit() > header_.replay_from()) break;
  }
  if (dropped == 0) return std::nullopt;
  const CommitNumber first{segments[0].first_commit()};
  segments.DeleteSubrange(0, dropped);
  return std::pair(first, CommitNumber{segments[0].first_commit()});
}

WallTime LogWindow::NextDue() const {
  // While something is unsaved, a checkpoint is on its way, and will trim.
  if (header_.replay_from() <= header_.last_commit()) return kNever;
  WallTime last_use;
  for (const stored::LogSegment& segment : header_.segments()) {
    last_use =
        std::max(last_use, FromStored(std::max(segment.opened_at(), segment.last_record_at())));
    if (segment.last_record_at() != 0) return last_use + time_ + std::chrono::seconds(1);
  }
  return kNever;
}

}  // namespace tenure::broker
