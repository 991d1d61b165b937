#ifndef TENURE_WORKER_COMMAND_CAPTURE_H_
#define TENURE_WORKER_COMMAND_CAPTURE_H_

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "program/descriptor.h"

namespace tenure::command {

// Reads one of a command's outputs from a pipe, and keeps its last `limit_bytes`.
class Capture {
 public:
  using Listener = std::function<void(std::string_view bytes)>;

  // `listener`, if any, hears all that is read.
  Capture(Descriptor pipe, size_t limit_bytes, Listener listener = nullptr)
      : pipe_(std::move(pipe)), limit_bytes_(limit_bytes), listener_(std::move(listener)) {}

  // The pipe to poll, or -1 once every writer has closed it.
  int pipe() const { return pipe_.get(); }
  bool ended() const { return !pipe_.is_open(); }
  size_t total_bytes() const { return total_bytes_; }
  bool overflowed() const { return total_bytes_ > limit_bytes_; }

  // Takes what is in the pipe now, without waiting. `events` is poll's answer for it, if any.
  void Read(int events = 0);

  // Hands over what was kept.
  std::string Take();

 private:
  void DropExcess();

  Descriptor pipe_;
  const size_t limit_bytes_;
  const Listener listener_;
  size_t total_bytes_ = 0;
  std::string kept_;
};

}  // namespace tenure::command

#endif  // TENURE_WORKER_COMMAND_CAPTURE_H_
