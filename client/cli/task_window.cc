#include "client/cli/task_window.h"

#include <sys/eventfd.h>

#include <algorithm>
#include <future>
#include <thread>
#include <utility>
#include <vector>

#include "client/cli/console.h"
#include "proto/status_macros.h"

namespace tenure::cli {

absl::StatusOr<TaskWindow> TaskWindow::Create() {
  TaskWindow window;
  TENURE_ASSIGN_OR_RETURN(window.shared_->event,
                          Descriptor::From(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "eventfd"));
  return window;
}

void TaskWindow::ClearEvent() const {
  eventfd_t count = 0;
  eventfd_read(event(), &count);
}

void TaskWindow::Wake() const { eventfd_write(event(), 1); }

void TaskWindow::Add(uint64_t line, absl::StatusOr<Task> task) {
  Follow(entries_.emplace_back(Entry{line, std::move(task)}));
}

void TaskWindow::Add(LineSubmit submit) {
  Follow(entries_.emplace_back(Entry{submit.number(), submit.task(), nullptr, std::move(submit)}));
}

std::vector<Task> TaskWindow::Tasks() const {
  std::vector<Task> tasks;
  for (const Entry& entry : entries_) {
    if (entry.task.ok()) tasks.push_back(*entry.task);
  }
  return tasks;
}

void TaskWindow::Follow(Entry& entry) {
  entry.end = std::make_shared<End>();
  const auto on_done = [shared = shared_, end = entry.end](const absl::StatusOr<Outcome>& outcome) {
    end->outcome = outcome;
    ++shared->ended_count;
    end->reached = true;
    eventfd_write(shared->event.get(), 1);
  };
  if (entry.task.ok()) {
    entry.task->OnDone(on_done);
  } else {
    on_done(entry.task.status());
  }
}

bool TaskWindow::SendAgainIfCrowdedOut(Entry& entry) {
  if (!entry.end->reached || !entry.submit || !entry.submit->SendAgainIfCrowdedOut()) return false;
  --shared_->ended_count;
  entry.task = entry.submit->task();
  Follow(entry);
  return true;
}

bool TaskWindow::IsWaitingForRoom() const {
  std::packaged_task<void()> settle([tasks = Tasks()] {
    for (const Task& task : tasks) task.Id().IgnoreError();
  });
  const std::future<void> settled = settle.get_future();
  std::thread(std::move(settle)).detach();
  return settled.wait_for(std::chrono::milliseconds(500)) == std::future_status::timeout;
}

std::optional<TaskWindow::Ended> TaskWindow::TakeEnded() {
  if (entries_.empty() || !entries_.front().end->reached) return std::nullopt;
  if (SendAgainIfCrowdedOut(entries_.front())) {
    for (Entry& later : entries_) SendAgainIfCrowdedOut(later);
    return std::nullopt;
  }
  const Entry entry = std::move(entries_.front());
  entries_.pop_front();
  ++taken_count_;
  if (entry.task.ok()) {
    return Ended{entry.line, entry.task->Id().value_or(""), std::move(entry.end->outcome)};
  }
  return Ended{.line = entry.line,
               .outcome = Outcome{.state = TaskState::kFailed,
                                  .reason = EndReason::kPermanentError,
                                  .error = std::string(entry.task.status().message())}};
}

absl::StatusOr<size_t> TaskWindow::CancelUnfinished() const {
  // Newest first, or each slot that came free would start a task that is about to go. But behind a
  // cap, the newest exist only once the oldest have made room.
  const bool oldest_first = IsWaitingForRoom();
  if (oldest_first) Report("cancelling tasks as they get in; a second Ctrl-C doesn't wait");
  std::atomic<size_t> next = 0;
  std::atomic<size_t> cancelled = 0;
  const auto cancel_some = [&]() -> absl::Status {
    for (size_t i = next++; i < entries_.size(); i = next++) {
      const Entry& entry = entries_[oldest_first ? i : entries_.size() - 1 - i];
      if (entry.end->reached || !entry.task->Created().value_or(false)) continue;
      TENURE_ASSIGN_OR_RETURN(const TaskInfo task, entry.task->Cancel());
      if (task.state == TaskState::kCancelled) ++cancelled;
    }
    return absl::OkStatus();
  };

  // A cancel waits for a commit, and calls that overlap share one.
  constexpr size_t kCallers = 16;
  std::vector<std::future<absl::Status>> callers(std::min(kCallers, entries_.size()));
  for (auto& caller : callers) caller = std::async(std::launch::async, cancel_some);
  absl::Status status;
  for (auto& caller : callers) status.Update(caller.get());
  TENURE_RETURN_IF_ERROR(status);
  return cancelled.load();
}

}  // namespace tenure::cli
