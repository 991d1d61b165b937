// For a program's main.cc to include. If the program is started with standard input, output or
// error closed, this keeps a socket or a pipe from taking that number. Using it still fails.
#ifndef TENURE_PROGRAM_STANDARD_FILES_H_
#define TENURE_PROGRAM_STANDARD_FILES_H_

#include <fcntl.h>
#include <unistd.h>

namespace tenure {

inline void HoldStandardFiles() {
  int lowest_free = 0;
  do {
    lowest_free = open("/", O_PATH | O_CLOEXEC);
  } while (lowest_free >= 0 && lowest_free <= STDERR_FILENO);
  close(lowest_free);
}

// In main it would be too late: while gRPC 1.51 loads, it leaves an eventfd on a free number 0.
[[gnu::section(".preinit_array"), gnu::used]] constexpr auto kBeforeLibraries = &HoldStandardFiles;

}  // namespace tenure

#endif  // TENURE_PROGRAM_STANDARD_FILES_H_
