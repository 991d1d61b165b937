#include "proto/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <utf8.h>

#include <algorithm>
#include <iterator>

#include "proto/limits.h"

namespace tenure {
namespace {

// One byte for one, so that cleaning never makes text longer.
std::string ReplaceInvalidUtf8(std::string_view bytes) {
  // The library throws at a character that the end of input cuts short, so give it one more byte.
  const std::string padded = std::string(bytes) + ' ';
  std::string text;
  utf8::replace_invalid(padded.begin(), padded.end(), std::back_inserter(text), '?');
  text.pop_back();
  return text;
}

}  // namespace

bool IsUtf8(std::string_view bytes) {
  // Keys are mostly ASCII, which is several times quicker to see.
  return std::all_of(bytes.begin(), bytes.end(), absl::ascii_isascii) ||
         utf8::is_valid(bytes.begin(), bytes.end());
}

std::string ErrorText(std::string_view bytes) {
  if (bytes.size() <= kMaxErrorBytes) return ReplaceInvalidUtf8(bytes);
  const std::string note = absl::StrCat("\n[error text of ", bytes.size(),
                                        " bytes cut to the limit of ", kMaxErrorBytes, "]\n");
  const size_t end_bytes = (kMaxErrorBytes - note.size()) / 2;
  return absl::StrCat(ReplaceInvalidUtf8(bytes.substr(0, end_bytes)), note,
                      ReplaceInvalidUtf8(bytes.substr(bytes.size() - end_bytes)));
}

std::string Quoted(std::string_view bytes) {
  const std::string start(bytes.substr(0, kMaxNameBytes));
  return absl::StrCat("\"", absl::CHexEscape(start), start.size() < bytes.size() ? "...\"" : "\"");
}

}  // namespace tenure
