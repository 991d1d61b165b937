#include "client/cli/progress_bar.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/time/time.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace tenure::cli {
namespace {

constexpr const char* kEraseLine = "\r\x1b[K";

std::string ProgressText(const Tally& progress, std::chrono::duration<double> elapsed) {
  constexpr size_t kBarWidth = 24;
  std::string text = absl::StrCat(progress.done, " done");
  const uint64_t total = std::max(progress.total.value_or(0), progress.done);
  if (progress.total && total > 0) {
    const size_t filled = kBarWidth * progress.done / total;
    text = absl::StrCat("[", std::string(filled, '#'), std::string(kBarWidth - filled, '-'), "] ",
                        progress.done, "/", total);
  }
  if (progress.failed > 0) absl::StrAppend(&text, "  ", progress.failed, " failed");
  if (progress.done <= progress.done_earlier) return text;

  const double rate = static_cast<double>(progress.done - progress.done_earlier) / elapsed.count();
  absl::StrAppendFormat(&text, "  %.*f/s", rate < 10 ? 2 : 0, rate);
  if (total > progress.done) {
    const double seconds = std::ceil(static_cast<double>(total - progress.done) / rate);
    absl::StrAppend(&text, "  ", absl::FormatDuration(absl::Seconds(seconds)), " left");
  }
  return text;
}

}  // namespace

ProgressBar::ProgressBar() : enabled_(isatty(STDERR_FILENO) != 0) {}

void ProgressBar::Show(const Tally& progress) {
  if (!enabled_) return;
  const Clock::time_point now = Clock::now();
  if (draw_time_ && now - *draw_time_ < kRedrawInterval) return;
  draw_time_ = now;

  std::string text = ProgressText(progress, now - start_time_);
  // A line that wraps could not be erased.
  winsize terminal{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal);
  if (terminal.ws_col > 0) text.resize(std::min<size_t>(text.size(), terminal.ws_col - 1));
  std::fputs((kEraseLine + text).c_str(), stderr);
}

void ProgressBar::Erase() {
  if (draw_time_) std::fputs(kEraseLine, stderr);
  draw_time_.reset();
}

}  // namespace tenure::cli
