#ifndef TENURE_WORKER_COMMAND_CHILD_H_
#define TENURE_WORKER_COMMAND_CHILD_H_

#include <absl/status/statusor.h>
#include <sys/types.h>

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "program/descriptor.h"
#include "worker/command/guardian.h"

namespace tenure::command {

inline constexpr int kProgressDescriptor = 3;

struct Launch {
  std::string path;
  std::vector<std::string> arguments;
  // NAME=VALUE. These hide the same names in the worker's environment.
  std::vector<std::string> variables;
  // Become standard input, output and error, and kProgressDescriptor. Each must be above 2.
  std::array<Descriptor, kProgressDescriptor + 1> files;
};

// A process that leads a group of its own, with default signals and only the launch's files.
// The group dies with this object, or with the worker.
class Child {
 public:
  // `guardian` must outlive the child.
  static absl::StatusOr<Child> Start(Launch launch, const Guardian& guardian);

  Child(Child&& other) noexcept
      : guardian_(other.guardian_),
        pid_(std::exchange(other.pid_, 0)),
        exit_event_(std::move(other.exit_event_)) {}
  ~Child();

  // Readable once the leader has exited.
  int exit_event() const { return exit_event_.get(); }

  void SignalGroup(int signal) const;
  // SIGKILL to the command and its group. Safe on any thread until Finish.
  void Kill() const;

  // Kills what is left of the group, and returns the leader's wait status. Call nothing afterwards.
  int Finish();

 private:
  Child(const Guardian& guardian, pid_t pid, Descriptor exit_event)
      : guardian_(guardian), pid_(pid), exit_event_(std::move(exit_event)) {}

  const Guardian& guardian_;
  pid_t pid_;
  Descriptor exit_event_;
};

}  // namespace tenure::command

#endif  // TENURE_WORKER_COMMAND_CHILD_H_
