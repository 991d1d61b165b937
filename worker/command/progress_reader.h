#ifndef TENURE_WORKER_COMMAND_PROGRESS_READER_H_
#define TENURE_WORKER_COMMAND_PROGRESS_READER_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "tenure/context.h"

namespace tenure::command {

// Turns what a command writes to $TENURE_PROGRESS_FD into its task's progress. Each line is
// "DONE[/TOTAL] [MESSAGE]". Any other line is all message, and keeps the numbers.
class ProgressReader {
 public:
  explicit ProgressReader(Context& task) : task_(task) {}

  // Takes bytes as they come. A line counts once its newline has.
  void Feed(std::string_view bytes);

 private:
  void EndLine();

  Context& task_;
  std::string line_;
  uint64_t done_ = 0;
  uint64_t total_ = 0;
};

}  // namespace tenure::command

#endif  // TENURE_WORKER_COMMAND_PROGRESS_READER_H_
