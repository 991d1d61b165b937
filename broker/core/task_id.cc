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
  // From the right, since std::to_chars divides for each digit in this base.
  constexpr std::string_view kDigits = "0123456789abcdefghijklmnopqrstuv";
  std::array<char, 24> text;
  size_t start = text.size();
  const auto write = [&](uint64_t value, size_t least_digits) {
    for (size_t i = 0; i < least_digits || value != 0; ++i, value /= kIdBase) {
      text[--start] = kDigits[value % kIdBase];
    }
  };
  write(Raw(id.number), 1);
  write(Raw(id.incarnation) % (uint64_t{1} << kIncarnationBits), kIncarnationDigits);
  return {&text[start], text.size() - start};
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
