#include "worker/command/capture.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

namespace tenure::command {

void Capture::Read(int events) {
  if (ended()) return;
  int available = 0;
  ioctl(pipe_.get(), FIONREAD, &available);
  if (available > 0) {
    const size_t start = kept_.size();
    kept_.resize(start + available);
    const ssize_t size = std::max<ssize_t>(0, read(pipe_.get(), &kept_[start], available));
    kept_.resize(start + size);
    total_bytes_ += size;
    if (listener_) listener_(std::string_view(kept_).substr(start));
    if (kept_.size() > 2 * limit_bytes_) DropExcess();
  }
  if ((events & POLLHUP) != 0) pipe_.Close();
}

std::string Capture::Take() {
  DropExcess();
  return std::move(kept_);
}

void Capture::DropExcess() { kept_.erase(0, kept_.size() - std::min(kept_.size(), limit_bytes_)); }

}  // namespace tenure::command
