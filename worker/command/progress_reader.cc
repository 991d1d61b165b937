#include "worker/command/progress_reader.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include "proto/limits.h"

namespace tenure::command {

void ProgressReader::Feed(std::string_view bytes) {
  for (const char byte : bytes) {
    if (byte == '\n') {
      EndLine();
    } else if (line_.size() < 2 * kMaxProgressMessageBytes) {
      line_ += byte;
    }
  }
}

void ProgressReader::EndLine() {
  absl::string_view message = absl::StripAsciiWhitespace(line_);
  const absl::string_view numbers = message.substr(0, message.find_first_of(" \t"));
  const size_t slash = numbers.find('/');
  uint64_t done = 0;
  uint64_t total = 0;
  if (absl::SimpleAtoi(numbers.substr(0, slash), &done) &&
      (slash == absl::string_view::npos || absl::SimpleAtoi(numbers.substr(slash + 1), &total))) {
    done_ = done;
    total_ = total;
    message = absl::StripLeadingAsciiWhitespace(message.substr(numbers.size()));
  }
  task_.Progress(done_, total_, {message.data(), message.size()});
  line_.clear();
}

}  // namespace tenure::command
