#include "client/cli/map.h"

#include <absl/strings/str_cat.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <deque>
#include <stop_token>
#include <utility>

#include "client/cli/console.h"
#include "client/cli/formats.h"
#include "client/cli/input.h"
#include "client/cli/interrupt.h"
#include "client/cli/map_group.h"
#include "client/cli/progress_bar.h"
#include "client/cli/task_window.h"
#include "proto/limits.h"
#include "proto/status_macros.h"

namespace tenure::cli {
namespace {

// Reading ahead finds the end of most piped inputs early, and so gives the bar a total.
constexpr size_t kReadAheadBytes = 8 * kMiB;

size_t MemoryOf(const Line& line) { return sizeof line + (line.text.ok() ? line.text->size() : 0); }

// Submits that share a request get their IDs only when the last of them has got in. Until then
// their tasks can be neither printed nor cancelled, so it is best to send no more than the cap
// allows.
absl::StatusOr<uint64_t> CapFor(const Admin& admin, const MapArguments& arguments) {
  TENURE_ASSIGN_OR_RETURN(const QueueInfo queue, admin.GetQueue(arguments.queue));
  uint64_t most = arguments.in_flight;
  const auto bound_by = [&](const std::optional<uint64_t>& cap) {
    if (cap > 0U) most = std::min(most, *cap);
  };
  bound_by(queue.settings.cap);
  if (!arguments.options.fairness_key.empty()) bound_by(queue.settings.cap_per_key);
  return most;
}

// Lines pass from standard input to `unsent_`, to the window, to standard output. One thread waits
// for both input and outcomes, so neither holds the other up.
class Mapper {
 public:
  Mapper(const Invocation& invocation, const MapArguments& arguments, TaskWindow& window,
         MapGroup* group, uint64_t most_unfinished)
      : invocation_(invocation),
        arguments_(arguments),
        window_(window),
        group_(group),
        most_unfinished_(most_unfinished) {}

  absl::Status Run() {
    while (!reader_.ended() || !unsent_.empty() || window_.size() > 0) {
      if (AwaitEvent()) ReadLines();
      if (Interrupt::Caught()) return absl::CancelledError("interrupted");
      TENURE_RETURN_IF_ERROR(PrintEnded());
      TENURE_RETURN_IF_ERROR(SubmitWhileRoom());
      TENURE_RETURN_IF_ERROR(EndGroupAfterLastLine());
    }
    TENURE_RETURN_IF_ERROR(input_status_);
    if (group_ != nullptr) TENURE_RETURN_IF_ERROR(group_->Seal());
    if (failed_ == 0) return absl::OkStatus();
    return absl::AbortedError(
        absl::StrCat(failed_, " of ", window_.ended_count(), " lines failed"));
  }

 private:
  // Returns whether there is input to read.
  bool AwaitEvent() {
    const bool wants_input = !reader_.ended() && unsent_bytes_ < kReadAheadBytes;
    // A bar would be drawn over lines as they are typed.
    const bool draws = bar_.enabled() && (reader_.ended() || !typed_input_);
    if (draws) {
      bar_.Show({window_.ended_count(), failed_, group_ != nullptr ? group_->ended_earlier() : 0,
                 reader_.ExpectedLines()});
    }
    std::array<pollfd, 2> events = {{
        {.fd = wants_input ? STDIN_FILENO : -1, .events = POLLIN},
        {.fd = window_.event(), .events = POLLIN},
    }};
    poll(events.data(), events.size(), draws ? ProgressBar::kRedrawInterval.count() : -1);
    window_.ClearEvent();
    return events[0].revents != 0;
  }

  void ReadLines() {
    const size_t known = unsent_.size();
    input_status_ = reader_.Read(&unsent_);
    for (size_t i = known; i < unsent_.size(); ++i) unsent_bytes_ += MemoryOf(unsent_[i]);
  }

  bool HasRoom() const {
    return window_.size() < arguments_.in_flight && window_.unfinished_count() < most_unfinished_;
  }

  absl::Status SubmitWhileRoom() {
    for (; !unsent_.empty() && HasRoom(); unsent_.pop_front()) {
      Line& line = unsent_.front();
      unsent_bytes_ -= MemoryOf(line);
      std::optional<Task> earlier;
      if (group_ != nullptr) {
        TENURE_ASSIGN_OR_RETURN(earlier, group_->Find(line));
      }
      if (earlier) {
        window_.Add(line.number, *std::move(earlier));
      } else if (line.text.ok()) {
        const TaskOptions& options = group_ != nullptr ? group_->options() : arguments_.options;
        window_.Add(LineSubmit(invocation_.client, arguments_.queue, options, std::move(line)));
      } else {
        window_.Add(line.number, line.text.status());
      }
    }
    return absl::OkStatus();
  }

  absl::Status EndGroupAfterLastLine() {
    const bool all_sent = reader_.ended() && unsent_.empty() && input_status_.ok();
    if (group_ == nullptr || !all_sent || std::exchange(group_ended_, true))
      return absl::OkStatus();
    return group_->EndInput(window_.Tasks());
  }

  absl::Status PrintEnded() {
    while (std::optional<TaskWindow::Ended> ended = window_.TakeEnded()) {
      if (!ended->outcome.ok()) {
        TENURE_RETURN_IF_ERROR(Flush());
        return AtLine(ended->line, ended->outcome.status());
      }
      const Outcome& outcome = *ended->outcome;
      if (invocation_.json) {
        output_ += RecordJson(Joined({{"line", ended->line}, {"id", TextOrNull(ended->id)}},
                                     OutcomeRecord(outcome, /*with_result=*/true)));
      } else {
        output_ += arguments_.raw ? outcome.result : AsLines(outcome.result);
      }
      if (!outcome.succeeded() || output_.size() >= kMiB) TENURE_RETURN_IF_ERROR(Flush());
      if (!outcome.succeeded()) ReportFailure(ended->line, ended->id, outcome);
    }
    return Flush();
  }

  void ReportFailure(uint64_t line, const std::string& id, const Outcome& outcome) {
    ++failed_;
    bar_.Erase();
    const std::string cause =
        id.empty() ? outcome.error : absl::StrCat(id, ": ", outcome.ToStatus().message());
    Report(absl::StrCat("line ", line, ": ", cause));
  }

  absl::Status Flush() {
    if (output_.empty()) return absl::OkStatus();
    bar_.Erase();
    return Print(std::exchange(output_, {}));
  }

  const Invocation& invocation_;
  const MapArguments& arguments_;
  TaskWindow& window_;
  MapGroup* const group_;  // Null without --group.
  const uint64_t most_unfinished_;
  bool group_ended_ = false;
  const bool typed_input_ = isatty(STDIN_FILENO) != 0;
  LineReader reader_;
  // Returned only once the lines before the fault are done.
  absl::Status input_status_;
  std::deque<Line> unsent_;
  size_t unsent_bytes_ = 0;
  std::string output_;
  uint64_t failed_ = 0;
  ProgressBar bar_;
};

}  // namespace

absl::Status Map(const Invocation& invocation, const MapArguments& arguments) {
  TENURE_ASSIGN_OR_RETURN(const uint64_t cap, CapFor(invocation.admin(), arguments));
  std::optional<MapGroup> group;
  if (!arguments.options.group.empty()) {
    TENURE_ASSIGN_OR_RETURN(group, MapGroup::Open(invocation, arguments.queue, arguments.options));
  }
  TENURE_ASSIGN_OR_RETURN(TaskWindow window, TaskWindow::Create());
  const Interrupt interrupt;
  const std::stop_callback wake(interrupt.token(), [&window] { window.Wake(); });
  absl::Status status = Mapper(invocation, arguments, window, group ? &*group : nullptr, cap).Run();
  if (group) {
    if (!absl::IsCancelled(status)) return status;
    return absl::CancelledError(
        absl::StrCat("detached; run the same command to attach again, or: tenure group cancel ",
                     arguments.options.group));
  }

  const absl::StatusOr<size_t> cancelled = window.CancelUnfinished();
  if (!cancelled.ok()) {
    Report(absl::StrCat("some tasks may still run: ", cancelled.status().message()));
  } else if (*cancelled > 0) {
    Report(absl::StrCat("cancelled ", *cancelled, *cancelled == 1 ? " task" : " tasks"));
  }
  return status;
}

}  // namespace tenure::cli
