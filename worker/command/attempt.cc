#include "worker/command/attempt.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/time/time.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <sysexits.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <optional>
#include <stop_token>

#include "proto/limits.h"
#include "proto/status_macros.h"
#include "worker/command/capture.h"
#include "worker/command/child.h"
#include "worker/command/pipe.h"
#include "worker/command/progress_reader.h"

namespace tenure::command {
namespace {

using Clock = std::chrono::steady_clock;

// Leaves room for the lines before it, so that the error is not cut a second time.
constexpr size_t kErrorTailBytes = kMaxErrorBytes - 256;

// Reads the outputs until the command is over, or has written too much. Returns whether it was told
// to stop.
bool Supervise(const Child& child, Capture& output, Capture& errors, Capture& progress,
               int stop_event, const std::stop_token& kill_token, Duration kill_after) {
  const std::stop_callback on_kill(kill_token, [&child] { child.Kill(); });
  std::optional<Clock::time_point> stop_time;
  bool exited = false;
  while (!output.overflowed()) {
    // A wrapper script dies of SIGTERM at once, but the programs that it started have their grace.
    if (exited && (!stop_time || (output.ended() && errors.ended()))) break;
    const Duration grace = stop_time ? kill_after - (Clock::now() - *stop_time) : kForever;
    if (grace <= Duration::zero()) break;

    std::array<pollfd, 5> events = {{
        {.fd = output.pipe(), .events = POLLIN},
        {.fd = errors.pipe(), .events = POLLIN},
        {.fd = progress.pipe(), .events = POLLIN},
        {.fd = exited ? -1 : child.exit_event(), .events = POLLIN},
        {.fd = stop_time ? -1 : stop_event, .events = POLLIN},
    }};
    const timespec limit = absl::ToTimespec(absl::FromChrono(grace));
    if (ppoll(events.data(), events.size(), stop_time ? &limit : nullptr, nullptr) < 0) continue;
    const auto& [on_output, on_errors, on_progress, on_exit, on_stop] = events;
    if (on_output.revents != 0) output.Read(on_output.revents);
    if (on_errors.revents != 0) errors.Read(on_errors.revents);
    if (on_progress.revents != 0) progress.Read(on_progress.revents);
    if (on_exit.revents != 0) {
      exited = true;
    } else if (on_stop.revents != 0) {
      child.SignalGroup(SIGTERM);
      stop_time = Clock::now();
    }
  }
  return stop_time.has_value();
}

std::string DescribeEnd(int wait_status) {
  if (WIFEXITED(wait_status)) return absl::StrCat("exit status ", WEXITSTATUS(wait_status));
  const char* name = sigabbrev_np(WTERMSIG(wait_status));
  return name != nullptr ? absl::StrCat("killed by SIG", name)
                         : absl::StrCat("killed by signal ", WTERMSIG(wait_status));
}

absl::Status Failure(std::string text, Capture& errors) {
  if (errors.overflowed()) {
    absl::StrAppend(&text, "\n[standard error of ", errors.total_bytes(),
                    " bytes cut to its end, for the limit of ", kMaxErrorBytes, "]");
  }
  absl::StrAppend(&text, "\n", errors.Take());
  return absl::UnknownError(absl::StripTrailingAsciiWhitespace(text));
}

}  // namespace

absl::StatusOr<std::string> RunAttempt(const Command& command, Context& task,
                                       const Guardian& guardian, const FolderPrefix& folders,
                                       Duration kill_after) {
  TENURE_ASSIGN_OR_RETURN(const Descriptor stop_event,
                          Descriptor::From(eventfd(0, EFD_CLOEXEC), "eventfd"));
  const std::stop_callback on_stop(task.stop_token(), [&] { eventfd_write(stop_event.get(), 1); });

  TENURE_ASSIGN_OR_RETURN(Launch launch, command.Prepare(task));
  TaskFolder folder(task);
  TENURE_RETURN_IF_ERROR(folder.Fill(folders, &launch.variables));
  TENURE_ASSIGN_OR_RETURN(Pipe output_pipe, Pipe::Open());
  TENURE_ASSIGN_OR_RETURN(Pipe error_pipe, Pipe::Open());
  TENURE_ASSIGN_OR_RETURN(Pipe progress_pipe, Pipe::Open());
  launch.files[STDOUT_FILENO] = std::move(output_pipe.write_end);
  launch.files[STDERR_FILENO] = std::move(error_pipe.write_end);
  launch.files[kProgressDescriptor] = std::move(progress_pipe.write_end);
  Capture output(std::move(output_pipe.read_end), kMaxResultBytes);
  Capture errors(std::move(error_pipe.read_end), kErrorTailBytes,
                 [&](std::string_view bytes) { task.Log(bytes); });
  ProgressReader reader(task);
  Capture progress(std::move(progress_pipe.read_end), 0,
                   [&](std::string_view bytes) { reader.Feed(bytes); });
  TENURE_ASSIGN_OR_RETURN(Child child, Child::Start(std::move(launch), guardian));

  const bool stopped =
      Supervise(child, output, errors, progress, stop_event.get(), task.kill_token(), kill_after);
  const int wait_status = child.Finish();
  // A process that has left the group may hold the pipes open, so don't wait for their end.
  output.Read();
  errors.Read();

  // A command that exits with 0 on SIGTERM has probably not finished its work.
  if (stopped) {
    return Failure(
        absl::StrCat("stopped (", Name(task.stop_reason()), "): ", DescribeEnd(wait_status)),
        errors);
  }
  if (output.overflowed()) {
    return NeverRetry(
        Failure(absl::StrCat("result of at least ", output.total_bytes(),
                             " bytes is over the limit of ", kMaxResultBytes, " bytes"),
                errors));
  }
  if (wait_status == 0) {
    TENURE_RETURN_IF_ERROR(folder.CollectState());
    return output.Take();
  }
  const absl::Status failure = Failure(DescribeEnd(wait_status), errors);
  const bool permanent = WIFEXITED(wait_status) && WEXITSTATUS(wait_status) == EX_DATAERR;
  return permanent ? NeverRetry(failure) : failure;
}

}  // namespace tenure::command
