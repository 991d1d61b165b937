// Child processes for tests and benchmarks.
#ifndef TENURE_TESTS_HARNESS_PROCESS_H_
#define TENURE_TESTS_HARNESS_PROCESS_H_

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "tests/harness/wait.h"

namespace tenure::harness {

// The path of one of the build's programs, such as "tenure-broker".
std::string ProgramPath(std::string_view name);

struct ProcessOptions {
  // All of standard input.
  std::string input;
  // Makes standard input a pipe that Write feeds, in place of `input`.
  bool piped_input = false;
  // NAME=VALUE, added to this process's environment less its TENURE_* variables.
  std::vector<std::string> environment;
};

// A running program, with its output captured in memory. It is killed when this object is destroyed
// or this process dies. Const methods are thread-safe.
class Process {
 public:
  // `command[0]` is looked up on PATH. If it is missing, the process exits with 127.
  explicit Process(const std::vector<std::string>& command, const ProcessOptions& options = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  pid_t pid() const { return pid_; }
  bool running() const { return status_ < 0; }

  // Standard output and standard error so far.
  std::string out() const;
  std::string err() const;

  // With `piped_input`. Write blocks while the pipe is full, and throws if the reader has gone.
  void Write(std::string_view bytes) const;
  void CloseInput();

  // Waits for a whole line, on either output, that contains `text`, and returns the first. Throws,
  // quoting standard error, if the process ends without one.
  std::string WaitForLine(std::string_view text) const;

  // Harmless once the process has ended.
  void Signal(int signal) const;

  // Waits for the end, and returns the exit status, or 128 plus the number of the fatal signal.
  int Wait(std::chrono::nanoseconds bound = kPatience) const;

 private:
  const std::string name_;
  const int out_;
  const int err_;
  int input_ = -1;
  pid_t pid_ = 0;
  std::atomic<int> status_ = -1;
  std::thread parent_;
};

struct Finished {
  int status = 0;  // As from Process::Wait.
  std::string out;
  std::string err;
};

Finished RunToEnd(const std::vector<std::string>& command, const ProcessOptions& options = {});

}  // namespace tenure::harness

#endif  // TENURE_TESTS_HARNESS_PROCESS_H_
