#include "client/cli/input.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "client/cli/console.h"
#include "proto/limits.h"
#include "proto/status_macros.h"

namespace tenure::cli {
namespace {

// Reads once into `buffer`, and returns the part that it filled: empty at the end of input.
absl::StatusOr<std::string_view> ReadSome(std::string* buffer) {
  buffer->resize(256 * kKiB);
  while (true) {
    const ssize_t size = read(STDIN_FILENO, buffer->data(), buffer->size());
    if (size >= 0) return std::string_view(buffer->data(), size);
    if (errno == EAGAIN) {  // A parent has left the pipe non-blocking.
      pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
      poll(&input, 1, -1);
    } else if (errno != EINTR) {
      return StreamError("read standard input");
    }
  }
}

absl::Status OverPayloadLimit(const std::string& size) {
  return absl::InvalidArgumentError(absl::StrCat(
      "payload of ", size, " bytes is over the limit of ", kMaxPayloadBytes, " bytes"));
}

}  // namespace

absl::StatusOr<std::string> ReadPayload(const std::string& argument) {
  if (argument != "-") return argument;
  // Far enough to tell the size of a near miss, and no further, as the input may have no end.
  constexpr size_t kMostRead = 2 * kMaxPayloadBytes;
  std::string payload;
  std::string buffer;
  while (payload.size() <= kMostRead) {
    TENURE_ASSIGN_OR_RETURN(const std::string_view bytes, ReadSome(&buffer));
    if (bytes.empty()) return payload;
    payload += bytes;
  }
  return OverPayloadLimit(absl::StrCat("more than ", kMostRead));
}

absl::Status LineReader::Read(std::deque<Line>* lines) {
  const absl::StatusOr<std::string_view> bytes = ReadSome(&chunk_);
  absl::Status status = bytes.ok() ? Split(*bytes, lines) : bytes.status();
  ended_ = !status.ok() || bytes->empty();
  if (ended_ && status.ok()) EndLine(lines);
  return status;
}

std::optional<uint64_t> LineReader::ExpectedLines() const {
  if (ended_) return lines_given_;
  struct stat file {};
  if (bytes_read_ == 0 || fstat(STDIN_FILENO, &file) != 0 || !S_ISREG(file.st_mode)) {
    return std::nullopt;
  }
  const double reads = static_cast<double>(file.st_size) / static_cast<double>(bytes_read_);
  return static_cast<uint64_t>(std::max(reads, 1.0) * static_cast<double>(lines_given_));
}

absl::Status LineReader::Split(std::string_view bytes, std::deque<Line>* lines) {
  bytes_read_ += bytes.size();
  while (!bytes.empty()) {
    if (std::exchange(after_carriage_return_, false) && bytes.front() == '\n') {
      bytes.remove_prefix(1);
      continue;
    }
    const size_t end = bytes.find_first_of("\r\n");
    TENURE_RETURN_IF_ERROR(Extend(bytes.substr(0, end)));
    if (end == std::string_view::npos) break;
    EndLine(lines);
    after_carriage_return_ = bytes[end] == '\r';
    bytes.remove_prefix(end + 1);
  }
  return absl::OkStatus();
}

absl::Status LineReader::Extend(std::string_view part) {
  line_bytes_ += part.size();
  if (line_bytes_ <= kMaxPayloadBytes) line_ += part;
  if (line_.starts_with("\xff\xfe") || line_.starts_with("\xfe\xff") ||
      part.find('\0') != std::string_view::npos) {
    return AtLine(line_number_, absl::InvalidArgumentError(
                                    "the input is UTF-16 or binary; save it as UTF-8, or pass it "
                                    "through: iconv -f UTF-16 -t UTF-8"));
  }
  return absl::OkStatus();
}

void LineReader::EndLine(std::deque<Line>* lines) {
  // On any line, since files that were joined by cat each bring their own.
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (line_.starts_with(kByteOrderMark)) line_.erase(0, kByteOrderMark.size());

  if (line_bytes_ > kMaxPayloadBytes) {
    lines->push_back({line_number_, ++lines_given_, OverPayloadLimit(absl::StrCat(line_bytes_))});
  } else if (!absl::StripAsciiWhitespace(line_).empty()) {
    lines->push_back({line_number_, ++lines_given_, std::move(line_)});
  }
  line_.clear();
  line_bytes_ = 0;
  ++line_number_;
}

absl::Status AtLine(uint64_t number, const absl::Status& status) {
  return {status.code(), absl::StrCat("line ", number, ": ", status.message())};
}

}  // namespace tenure::cli
