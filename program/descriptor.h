#ifndef TENURE_PROGRAM_DESCRIPTOR_H_
#define TENURE_PROGRAM_DESCRIPTOR_H_

#include <absl/status/statusor.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace tenure {

// Owns a file descriptor, or holds -1, which poll skips.
class Descriptor {
 public:
  // Takes what a system call returned. A failure names `call` and errno's cause.
  static absl::StatusOr<Descriptor> From(int result, const char* call) {
    if (result < 0) return absl::ErrnoToStatus(errno, call);
    return Descriptor(result);
  }

  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { Close(); }

  int get() const { return number_; }
  bool is_open() const { return number_ >= 0; }
  void Close() {
    if (is_open()) close(std::exchange(number_, -1));
  }

 private:
  int number_ = -1;
};

}  // namespace tenure

#endif  // TENURE_PROGRAM_DESCRIPTOR_H_
