#include "worker/progress_board.h"

#include <algorithm>
#include <string>
#include <utility>

#include "proto/limits.h"

namespace tenure::sdk {
namespace {

std::string_view LogTailOf(std::string_view log) {
  return log.substr(log.size() - std::min(log.size(), kMaxLogTailBytes));
}

// Cuts between characters.
std::string_view ShortMessage(std::string_view message) {
  size_t size = std::min(message.size(), kMaxProgressMessageBytes);
  while (size > 0 && size < message.size() && (message[size] & 0xC0) == 0x80) --size;
  return message.substr(0, size);
}

}  // namespace

void ProgressBoard::Set(uint64_t token, uint64_t done, uint64_t total, std::string_view message) {
  Change(token, [&](v1::Progress& progress) {
    progress.set_done(done);
    progress.set_total(total);
    progress.mutable_message()->assign(ShortMessage(message));
  });
}

void ProgressBoard::AppendLog(uint64_t token, std::string_view bytes) {
  Change(token, [&](v1::Progress& progress) {
    progress.set_log_bytes(progress.log_bytes() + bytes.size());
    std::string& log = progress.mutable_log_tail()->append(LogTailOf(bytes));
    // The slack spares each short line a move of the whole tail.
    if (log.size() > 2 * kMaxLogTailBytes) log = std::string(LogTailOf(log));
  });
}

void ProgressBoard::Change(uint64_t token, absl::FunctionRef<void(v1::Progress&)> change) {
  {
    const MutexLock lock(mutex_);
    Entry& entry = entries_[token];
    change(entry.progress);
    if (std::exchange(entry.unsent, true) || entry.quiet_until >= due_) return;
    due_ = entry.quiet_until;
  }
  stream_.Wake();
}

void ProgressBoard::Remove(uint64_t token) {
  const MutexLock lock(mutex_);
  entries_.erase(token);
}

Instant ProgressBoard::Collect(Instant now, v1::WorkRequest* request) {
  const MutexLock lock(mutex_);
  if (now < due_) return due_;
  due_ = kNever;
  size_t bytes = 0;
  for (auto& [token, entry] : entries_) {
    if (!entry.unsent) continue;
    if (now < entry.quiet_until || bytes >= kTargetMessageBytes) {
      due_ = std::min(due_, entry.quiet_until);
      continue;
    }
    entry.unsent = false;
    entry.quiet_until = now + kMinProgressInterval;
    entry.progress.set_log_tail(std::string(LogTailOf(entry.progress.log_tail())));
    v1::ProgressReport* report = request->add_progress();
    report->set_lease(token);
    *report->mutable_progress() = entry.progress;
    bytes += report->ByteSizeLong();
  }
  return due_;
}

void ProgressBoard::Rewind() {
  const MutexLock lock(mutex_);
  for (auto& [token, entry] : entries_) entry.unsent = true;
  due_ = Instant();
}

}  // namespace tenure::sdk
