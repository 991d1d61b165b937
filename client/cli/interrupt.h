#ifndef TENURE_CLIENT_CLI_INTERRUPT_H_
#define TENURE_CLIENT_CLI_INTERRUPT_H_

#include <stop_token>
#include <thread>

namespace tenure::cli {

// While it lives, the first SIGINT or SIGTERM requests a stop, and a second, unless it comes at
// once, ends the program. There may be only one at a time.
class Interrupt {
 public:
  Interrupt();
  ~Interrupt();

  std::stop_token token() const { return source_.get_token(); }

  // True as soon as the signal has cut a system call short. The token follows a moment later.
  static bool Caught();

 private:
  std::stop_source source_;
  std::thread relay_;
};

}  // namespace tenure::cli

#endif  // TENURE_CLIENT_CLI_INTERRUPT_H_
