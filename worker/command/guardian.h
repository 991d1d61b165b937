#ifndef TENURE_WORKER_COMMAND_GUARDIAN_H_
#define TENURE_WORKER_COMMAND_GUARDIAN_H_

#include <absl/status/statusor.h>
#include <sys/types.h>

#include <atomic>
#include <functional>
#include <span>
#include <utility>

#include "program/descriptor.h"

namespace tenure::command {

// A small process that kills the commands' process groups when the worker dies, even by SIGKILL.
// The groups are listed in shared memory, so a task costs it nothing: it sleeps on a pipe until the
// worker's end closes. Thread-safe.
class Guardian {
 public:
  // Forks, so call it before any thread starts. At most `capacity` groups may be listed at once.
  // `clean_up` runs in the guardian, after the killing.
  static absl::StatusOr<Guardian> Start(int capacity, const std::function<void()>& clean_up);

  // Both are async-signal-safe.
  void Add(pid_t group) const { Replace(0, group); }
  void Remove(pid_t group) const { Replace(group, 0); }

 private:
  Guardian(std::span<std::atomic<pid_t>> groups, Descriptor lifeline)
      : groups_(groups), lifeline_(std::move(lifeline)) {}

  void Replace(pid_t from, pid_t to) const;

  // Zero marks a free place. Mapped until the process ends.
  std::span<std::atomic<pid_t>> groups_;
  Descriptor lifeline_;
};

}  // namespace tenure::command

#endif  // TENURE_WORKER_COMMAND_GUARDIAN_H_
