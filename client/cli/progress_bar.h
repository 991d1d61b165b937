#ifndef TENURE_CLIENT_CLI_PROGRESS_BAR_H_
#define TENURE_CLIENT_CLI_PROGRESS_BAR_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace tenure::cli {

struct Tally {
  uint64_t done = 0;
  uint64_t failed = 0;
  // Of `done`, those that ended before the bar began, and so say nothing of the rate.
  uint64_t done_earlier = 0;
  // May be an estimate. Without it there is no bar and no time left.
  std::optional<uint64_t> total;
};

// One line at the foot of standard error, if that is a terminal. Destruction erases it.
class ProgressBar {
 public:
  static constexpr std::chrono::milliseconds kRedrawInterval{100};

  ProgressBar();
  ~ProgressBar() { Erase(); }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  bool enabled() const { return enabled_; }

  // Cheap to call often: a bar that is showing is drawn again only once an interval.
  void Show(const Tally& progress);

  // Call it before writing anything else to the terminal.
  void Erase();

 private:
  using Clock = std::chrono::steady_clock;

  const bool enabled_;
  const Clock::time_point start_time_ = Clock::now();
  // Unset while the bar is not showing.
  std::optional<Clock::time_point> draw_time_;
};

}  // namespace tenure::cli

#endif  // TENURE_CLIENT_CLI_PROGRESS_BAR_H_
