#include "client/cli/console.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "client/cli/interrupt.h"
#include "proto/text.h"

namespace tenure::cli {
namespace {

// U+0080 to U+009F, which some terminals obey as they do ESC. `text` is UTF-8.
bool StartsWithC1Control(std::string_view text) {
  return text[0] == '\xc2' && static_cast<unsigned char>(text[1]) < 0xa0;
}

}  // namespace

absl::Status StreamError(std::string_view what) {
  const char* cause = std::strerror(errno);
  return absl::DataLossError(absl::StrCat("can't ", std::string(what), ": ", cause));
}

absl::Status CheckOutput() {
  if ((fcntl(STDOUT_FILENO, F_GETFL) & O_ACCMODE) != O_RDONLY) return absl::OkStatus();
  return absl::DataLossError("standard output is closed");
}

absl::Status Print(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t size = write(STDOUT_FILENO, bytes.data(), bytes.size());
    if (size >= 0) {
      bytes.remove_prefix(size);
    } else if (errno == EAGAIN) {  // A parent has left the pipe non-blocking.
      pollfd room = {.fd = STDOUT_FILENO, .events = POLLOUT};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      return StreamError("write to standard output");
    }
    if (!bytes.empty() && Interrupt::Caught()) return absl::CancelledError("interrupted");
  }
  return absl::OkStatus();
}

void Report(std::string_view message) {
  std::fputs(absl::StrCat("tenure: ", Printable(message), "\n").c_str(), stderr);
}

std::string AsLines(std::string text) {
  if (!text.empty() && text.back() != '\n') text += '\n';
  return text;
}

std::string PrintableOnTerminal(const std::string& bytes) {
  return isatty(STDOUT_FILENO) != 0 ? Printable(bytes, 0) : bytes;
}

std::string Printable(std::string_view text, size_t indent) {
  const bool utf8 = IsUtf8(text);
  std::string shown;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (byte == '\n') {
      absl::StrAppend(&shown, "\n", std::string(indent, ' '));
    } else if (utf8 && StartsWithC1Control(text.substr(i))) {
      absl::StrAppend(&shown, "\\u00", absl::Hex(static_cast<unsigned char>(text[++i])));
    } else if (absl::ascii_isprint(byte) || byte == '\t' || (utf8 && byte >= 0x80)) {
      shown += text[i];
    } else {
      absl::StrAppend(&shown, "\\x", absl::Hex(byte, absl::kZeroPad2));
    }
  }
  return shown;
}

}  // namespace tenure::cli
