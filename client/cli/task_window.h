#ifndef TENURE_CLIENT_CLI_TASK_WINDOW_H_
#define TENURE_CLIENT_CLI_TASK_WINDOW_H_

#include <absl/status/statusor.h>

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/line_submit.h"
#include "program/descriptor.h"
#include "tenure/task.h"

namespace tenure::cli {

// The tasks of some lines, which end in any order and are taken out in the order of the lines. For
// one thread, but for Wake.
class TaskWindow {
 public:
  struct Ended {
    uint64_t line = 0;
    // Empty if the line made no task.
    std::string id;
    // An error is a failure of the call, as from Task::Wait.
    absl::StatusOr<Outcome> outcome;
  };

  static absl::StatusOr<TaskWindow> Create();

  size_t size() const { return entries_.size(); }
  // How many have ended so far, taken out or not.
  uint64_t ended_count() const { return shared_->ended_count; }
  uint64_t unfinished_count() const { return taken_count_ + size() - ended_count(); }

  // Becomes readable when a task ends or Wake is called, and stays so until ClearEvent.
  int event() const { return shared_->event.get(); }
  void ClearEvent() const;
  void Wake() const;

  // A line that made no task has an error in its place, and ends at once as failed.
  void Add(uint64_t line, absl::StatusOr<Task> task);
  // A submit that finds no room is sent again, for as long as it takes.
  void Add(LineSubmit submit);

  std::vector<Task> Tasks() const;

  // Takes out the oldest, if it has ended.
  std::optional<Ended> TakeEnded();

  // Cancels the unfinished tasks, and returns how many. Those that an idempotency key found are not
  // the caller's own, and are left alone.
  absl::StatusOr<size_t> CancelUnfinished() const;

 private:
  // The client's threads use it, maybe after the window is gone.
  struct Shared {
    Descriptor event;
    std::atomic<uint64_t> ended_count = 0;
  };
  // Task::Wait would ask the broker again, at a round trip a line.
  struct End {
    std::atomic<bool> reached = false;
    absl::StatusOr<Outcome> outcome;
  };
  struct Entry {
    uint64_t line;
    absl::StatusOr<Task> task;
    std::shared_ptr<End> end;
    std::optional<LineSubmit> submit;
  };

  TaskWindow() = default;

  void Follow(Entry& entry);
  bool SendAgainIfCrowdedOut(Entry& entry);
  bool IsWaitingForRoom() const;

  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
  std::deque<Entry> entries_;
  uint64_t taken_count_ = 0;
};

}  // namespace tenure::cli

#endif  // TENURE_CLIENT_CLI_TASK_WINDOW_H_
