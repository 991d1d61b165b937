#include "client/cli/syntax.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/time/time.h>

#include <vector>

#include "client/cli/formats.h"
#include "program/duration_text.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace tenure::cli {
namespace {

absl::Status IsNot(const std::string& text, const std::string& wanted) {
  return absl::InvalidArgumentError(absl::StrCat(Quoted(text), " is not ", wanted));
}

template <typename Enum>
absl::StatusOr<Enum> ParseEnum(const std::string& text, Enum first, Enum last) {
  std::vector<std::string> names;
  for (int number = static_cast<int>(first); number <= static_cast<int>(last); ++number) {
    names.push_back(Name(static_cast<Enum>(number)));
    if (names.back() == absl::AsciiStrToLower(text)) return static_cast<Enum>(number);
  }
  return IsNot(text, "one of: " + absl::StrJoin(names, ", "));
}

}  // namespace

absl::StatusOr<std::string> ParseWord(const std::string& text) {
  if (text.empty()) return absl::InvalidArgumentError("the value is empty");
  return text;
}

absl::StatusOr<uint64_t> ParseCount(const std::string& text, uint64_t least, uint64_t most) {
  uint64_t count = 0;
  if (absl::SimpleAtoi(text, &count) && count >= least && count <= most) return count;
  return IsNot(text, absl::StrCat("a whole number from ", least, " to ", most));
}

absl::StatusOr<Input> ParseInput(const std::string& text) {
  TENURE_RETURN_IF_ERROR(ParseWord(text).status());
  return Input(text);
}

absl::StatusOr<Headers::value_type> ParseHeader(const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) return IsNot(text, "NAME=VALUE");
  return std::pair(text.substr(0, equals), text.substr(equals + 1));
}

absl::StatusOr<LimitName> ParseLimitName(const std::string& text) {
  const size_t colon = text.find(':');
  if (text.empty() || colon == 0 || colon == text.size() - 1)
    return IsNot(text, "NAME or NAME:KEY");
  if (colon == std::string::npos) return LimitName{text};
  return LimitName{text.substr(0, colon), text.substr(colon + 1)};
}

absl::StatusOr<LimitUse> ParseLimitUse(const std::string& text) {
  const size_t equals = text.rfind('=');
  uint32_t weight = 1;
  if (equals != std::string::npos &&
      (!absl::SimpleAtoi(text.substr(equals + 1), &weight) || weight == 0)) {
    return IsNot(text, "NAME[:KEY][=WEIGHT] with a weight from 1; if the key holds a =, add =1");
  }
  TENURE_ASSIGN_OR_RETURN(const LimitName name, ParseLimitName(text.substr(0, equals)));
  return LimitUse{name.name, name.key, weight};
}

absl::StatusOr<Rate> ParseRate(const std::string& text) {
  if (text == "0") return Rate();
  const size_t slash = text.find('/');
  std::string period = slash == std::string::npos ? "" : text.substr(slash + 1);
  if (period == "min") period = "m";
  if (absl::ascii_isalpha(period[0])) period.insert(0, "1");
  const absl::StatusOr<Duration> per = ParseDurationText(period);
  uint64_t count = 0;
  if (!absl::SimpleAtoi(text.substr(0, slash), &count) || !per.ok() || *per == Duration::zero() ||
      *per == kForever) {
    return IsNot(text, "a rate; write it as 5/s, 100/m or 1/10s, or 0 for none");
  }
  return Rate{.count = count, .per = *per};
}

absl::StatusOr<std::chrono::sys_seconds> ParseMoment(const std::string& text) {
  absl::Time time;
  if (!absl::ParseTime(absl::RFC3339_full, text, &time, nullptr) || time == absl::InfinitePast() ||
      time == absl::InfiniteFuture()) {
    return IsNot(text, "a time; write it as 2030-01-31T09:00:00Z or 2030-01-31T10:00:00+01:00");
  }
  return std::chrono::sys_seconds(std::chrono::seconds(absl::ToUnixSeconds(time)));
}

absl::StatusOr<TaskState> ParseState(const std::string& text) {
  return ParseEnum(text, TaskState::kWaiting, TaskState::kCancelled);
}

absl::StatusOr<EndReason> ParseReason(const std::string& text) {
  return ParseEnum(text, EndReason::kError, EndReason::kParentEnded);
}

std::string LimitNameText(const LimitName& name) {
  return name.key.empty() ? name.name : absl::StrCat(name.name, ":", name.key);
}

std::string LimitUseText(const LimitUse& use) {
  std::string text = LimitNameText({use.name, use.key});
  if (use.weight > 1 || use.key.find('=') != std::string::npos) {
    absl::StrAppend(&text, "=", use.weight);
  }
  return text;
}

std::string RateText(const Rate& rate) {
  std::string period = DurationText(rate.per);
  if (period.size() == 2 && period[0] == '1') period.erase(0, 1);
  return absl::StrCat(rate.count, "/", period);
}

}  // namespace tenure::cli
