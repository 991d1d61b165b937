#ifndef TENURE_PROGRAM_STANDARD_FILES_H_
#define TENURE_PROGRAM_STANDARD_FILES_H_

#include <fcntl.h>
#include <unistd.h>

namespace tenure {

// If the program was started with standard input, output or error closed, keeps a socket or a pipe
// from taking that number. Reading or writing it still fails. Call it before opening anything.
inline void HoldStandardFiles() {
  int lowest_free = 0;
  do {
    lowest_free = open("/", O_PATH | O_CLOEXEC);
  } while (lowest_free >= 0 && lowest_free <= STDERR_FILENO);
  close(lowest_free);
}

}  // namespace tenure

#endif  // TENURE_PROGRAM_STANDARD_FILES_H_
