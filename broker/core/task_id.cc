#include "broker/core/task_id.h"

#include <absl/strings/str_cat.h>

#include <array>
#include <charconv>

#include "proto/text.h"

namespace tenure::broker {
namespace {

constexpr int kIdBase = 32;
constexpr size_t kIncarnationDigits = kIncarnationBits / 5;
constexpr size_t kMaxNumberDigits = 12;

std::optional<uint64_t> ParseDigits(std::string_view digits) {
  uint64_t value = 0;
  const char* end = digits.data() + digits.size();
  const auto parsed = std::from_chars(digits.data(), end, value, kIdBase);
  if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  return value;
}

}  // namespace

std::string FormatTaskId(TaskId id) {
  // A leading 1, dropped below, pads the incarnation with zeros.
  std::array<char, 32> text;
  char* const limit = text.data() + text.size();
  const uint64_t padded = Raw(id.incarnation) | uint64_t{1} << kIncarnationBits;
  char* end = std::to_chars(text.data(), limit, padded, kIdBase).ptr;
  end = std::to_chars(end, limit, Raw(id.number), kIdBase).ptr;
  return {text.data() + 1, end};
}

std::optional<TaskId> ParseTaskId(std::string_view text) {
  if (text.size() <= kIncarnationDigits || text.size() > kIncarnationDigits + kMaxNumberDigits) {
    return std::nullopt;
  }
  const std::string_view digits = text.substr(kIncarnationDigits);
  const auto incarnation = ParseDigits(text.substr(0, kIncarnationDigits));
  const auto number = ParseDigits(digits);
  if (!incarnation || !number || (digits.size() > 1 && digits.front() == '0')) return std::nullopt;
  return TaskId{Incarnation{*incarnation}, TaskNumber{*number}};
}

absl::Status NoSuchTask(std::string_view id_text) {
  return absl::NotFoundError(absl::StrCat("no such task: ", Quoted(id_text),
                                          " never was in this namespace, or is past retention"));
}

}  // namespace tenure::broker
