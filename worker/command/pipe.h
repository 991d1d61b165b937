#ifndef TENURE_WORKER_COMMAND_PIPE_H_
#define TENURE_WORKER_COMMAND_PIPE_H_

#include <absl/status/statusor.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "program/descriptor.h"

namespace tenure::command {

// Both ends close on exec.
struct Pipe {
  static absl::StatusOr<Pipe> Open() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, "pipe");
    return Pipe{Descriptor(ends[0]), Descriptor(ends[1])};
  }

  Descriptor read_end;
  Descriptor write_end;
};

}  // namespace tenure::command

#endif  // TENURE_WORKER_COMMAND_PIPE_H_
