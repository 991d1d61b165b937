// Payloads: from an argument, from all of standard input, or from each of its lines.
#ifndef TENURE_CLIENT_CLI_INPUT_H_
#define TENURE_CLIENT_CLI_INPUT_H_

#include <absl/status/statusor.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

namespace tenure::cli {

// `argument` itself, or for "-" all of standard input, unchanged.
absl::StatusOr<std::string> ReadPayload(const std::string& argument);

struct Line {
  // As an editor shows it.
  uint64_t number = 0;
  // Counts from 1, passing over blank lines.
  uint64_t place = 0;
  // An error if the line is too long for a payload.
  absl::StatusOr<std::string> text;
};

// Splits standard input into lines, however they were saved: LF, CRLF or CR ends one, and the last
// needs no end. Blank lines and byte-order marks are dropped, and nothing else is changed.
class LineReader {
 public:
  // Waits for some input, and appends the lines that it completes, which may be none. An error, as
  // for UTF-16, ends the input; the lines before it are still appended.
  absl::Status Read(std::deque<Line>* lines);

  bool ended() const { return ended_; }

  // How many lines there are in all: exact at the end, and before that an estimate if the input is
  // a file.
  std::optional<uint64_t> ExpectedLines() const;

 private:
  absl::Status Split(std::string_view bytes, std::deque<Line>* lines);
  absl::Status Extend(std::string_view part);
  void EndLine(std::deque<Line>* lines);

  std::string chunk_;
  // The line so far. Past the payload limit, only its size grows.
  std::string line_;
  size_t line_bytes_ = 0;
  uint64_t line_number_ = 1;
  uint64_t lines_given_ = 0;
  uint64_t bytes_read_ = 0;
  bool after_carriage_return_ = false;
  bool ended_ = false;
};

// `status`, with "line N: " before its message.
absl::Status AtLine(uint64_t number, const absl::Status& status);

}  // namespace tenure::cli

#endif  // TENURE_CLIENT_CLI_INPUT_H_
