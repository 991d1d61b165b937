#include "client/cli/watch.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <mutex>
#include <stop_token>

#include "client/cli/console.h"
#include "client/cli/formats.h"
#include "client/cli/group.h"
#include "client/cli/interrupt.h"
#include "proto/status_macros.h"

namespace tenure::cli {
namespace {

// Runs a watch whose observer prints, and ends it at Ctrl-C or when printing fails.
class PrintingWatch {
 public:
  // For the observer.
  void Check(const absl::Status& printed) {
    output_status_.Update(printed);
    if (!printed.ok()) failed_.request_stop();
  }

  absl::Status Wait(const Subscription& subscription) {
    const Interrupt interrupt;
    const auto stop = [&subscription] { subscription.Stop(); };
    const std::stop_callback on_interrupt(interrupt.token(), stop);
    const std::stop_callback on_failure(failed_.get_token(), stop);
    const absl::Status status = subscription.Wait();
    if (Interrupt::Caught()) return absl::OkStatus();
    return failed_.stop_requested() ? output_status_ : status;
  }

 private:
  std::stop_source failed_;
  absl::Status output_status_;
};

Record TaskEventRecord(const TaskEvent& task, bool with_result) {
  return Joined({{"id", task.task_id},
                 {"queue", task.queue},
                 {"group", TextOrNull(task.group)},
                 {"attempt", CountOrNull(task.attempt)},
                 {"outcome", TextOrNull(task.attempt_outcome ? Name(*task.attempt_outcome) : "")},
                 {"worker", TextOrNull(task.worker)}},
                OutcomeRecord(task, with_result));
}

// The time, the subject and its state, and then NAME=VALUE for the other fields that have one.
std::string EventLine(Time time, const std::string& subject, const std::string& state,
                      Record rest) {
  std::erase_if(rest, [](const Field& field) {
    return std::holds_alternative<std::monostate>(field.value) || field.name == "id" ||
           field.name == "state";
  });
  return absl::StrCat(TimeText(time), "  ", subject, "  ", state, "  ", CellText(rest), "\n");
}

std::string EventText(const Event& event, bool json, bool with_result) {
  if (!event.task && !event.group) return "";  // From a newer broker.
  const Record record =
      event.task ? TaskEventRecord(*event.task, with_result) : GroupRecord(*event.group);
  const std::string kind = event.task ? "task" : "group";
  if (json) {
    return RecordJson(
        Joined({{"kind", kind}, {"time", TimeText(event.time)}, {"cursor", event.cursor}}, record));
  }
  if (event.task)
    return EventLine(event.time, event.task->task_id, Name(event.task->state), record);
  const GroupInfo& group = *event.group;
  return EventLine(event.time, "group " + group.name, GroupState(group),
                   {{"done", group.counts.done()}, {"total", group.counts.total}});
}

std::string ProgressEventText(const TaskProgress& progress, bool json) {
  if (ProgressLine(progress).empty()) return "";
  const Time now = std::chrono::system_clock::now();
  const Record record = {{"id", progress.task_id},
                         {"attempt", uint64_t{progress.attempt}},
                         {"done", progress.done},
                         {"total", CountOrNull(progress.total)},
                         {"message", TextOrNull(progress.message)}};
  if (!json) return EventLine(now, progress.task_id, "progress", record);
  return RecordJson(Joined({{"kind", std::string("progress")}, {"time", TimeText(now)}}, record));
}

// Prints each byte of the attempts' logs once, from tails that overlap. Thread-safe.
class LogPrinter {
 public:
  explicit LogPrinter(bool json) : json_(json) {}

  absl::Status PrintLatest(const TaskInfo& task) {
    if (task.attempts.empty()) return absl::OkStatus();
    const Attempt& last = task.attempts.back();
    if (last.end_time) return PrintError(last.number, last.error);
    return task.progress ? PrintTail(last.number, *task.progress) : absl::OkStatus();
  }

  absl::Status PrintTail(uint32_t attempt, const Progress& progress) {
    const std::lock_guard lock(mutex_);
    if (!Reach(attempt) || progress.log_bytes <= printed_bytes_) return absl::OkStatus();
    const uint64_t fresh = progress.log_bytes - printed_bytes_;
    const std::string& tail = progress.log_tail;
    if (fresh > tail.size()) Report(absl::StrCat(fresh - tail.size(), " bytes skipped"));
    printed_bytes_ = progress.log_bytes;
    return Write("log", tail.substr(tail.size() - std::min<uint64_t>(fresh, tail.size())));
  }

  absl::Status PrintError(uint32_t attempt, const std::string& error) {
    const std::lock_guard lock(mutex_);
    if (!Reach(attempt)) return absl::OkStatus();
    ended_ = true;
    if (error.empty()) return absl::OkStatus();
    if (printed_bytes_ > 0) Report(absl::StrCat("attempt ", attempt, " ended with this error:"));
    return Write("error", json_ ? error : AsLines(error));
  }

 private:
  // Returns whether there may be more to print of this attempt.
  bool Reach(uint32_t attempt) {
    if (attempt > attempt_) {
      attempt_ = attempt;
      printed_bytes_ = 0;
      ended_ = false;
    }
    return attempt == attempt_ && !ended_;
  }

  absl::Status Write(const std::string& kind, const std::string& bytes) const {
    if (!json_) return Print(PrintableOnTerminal(bytes));
    return Print(RecordJson({{"attempt", uint64_t{attempt_}}, BytesField(kind, bytes)}));
  }

  const bool json_;
  std::mutex mutex_;
  uint32_t attempt_ = 0;
  uint64_t printed_bytes_ = 0;
  bool ended_ = false;
};

}  // namespace

absl::Status Watch(const Invocation& invocation, const WatchArguments& arguments) {
  PrintingWatch watch;
  Observer observer = {.next = [&](const Event& event) {
    watch.Check(Print(EventText(event, invocation.json, arguments.options.include_results)));
  }};
  if (arguments.progress) {
    observer.progress = [&](const TaskProgress& progress) {
      watch.Check(Print(ProgressEventText(progress, invocation.json)));
    };
  }
  TENURE_ASSIGN_OR_RETURN(const Subscription subscription,
                          invocation.client.Watch(arguments.options, observer));
  Report("watching");
  absl::Status status = watch.Wait(subscription);
  if (status.ok() && absl::IsCancelled(subscription.Wait())) {
    Report("to resume, add --cursor " + subscription.cursor());
  }
  return status;
}

absl::Status ShowLogs(const Invocation& invocation, const LogsArguments& arguments) {
  LogPrinter printer(invocation.json);
  PrintingWatch watch;
  std::optional<Subscription> subscription;
  if (arguments.follow) {
    const auto on_event = [&](const Event& event) {
      if (!event.task || !event.task->attempt_outcome) return;
      watch.Check(printer.PrintError(event.task->attempt, event.task->error));
    };
    const auto on_progress = [&](const TaskProgress& progress) {
      watch.Check(printer.PrintTail(progress.attempt, progress));
    };
    // Before the lookup, so that nothing falls between the two.
    TENURE_ASSIGN_OR_RETURN(subscription,
                            invocation.client.Watch({.task_id = arguments.id},
                                                    {.next = on_event, .progress = on_progress}));
  }
  TENURE_ASSIGN_OR_RETURN(const TaskInfo task,
                          invocation.client.Lookup(arguments.id, {.omit_result = true}));
  TENURE_RETURN_IF_ERROR(printer.PrintLatest(task));
  return subscription ? watch.Wait(*subscription) : absl::OkStatus();
}

}  // namespace tenure::cli
