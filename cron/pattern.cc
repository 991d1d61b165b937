#include "cron/pattern.h"

#include <absl/status/status.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/types/span.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "proto/limits.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace tenure {
namespace {

constexpr size_t kMaxCronLineBytes = 1 * kKiB;

constexpr const char* kMonthNames[] = {"JAN", "FEB", "MAR", "APR", "MAY", "JUN",
                                       "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"};
constexpr const char* kWeekdayNames[] = {"SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"};

constexpr std::pair<const char*, const char*> kNamedLines[] = {
    {"@yearly", "0 0 1 1 *"}, {"@annually", "0 0 1 1 *"}, {"@monthly", "0 0 1 * *"},
    {"@weekly", "0 0 * * 0"}, {"@daily", "0 0 * * *"},    {"@midnight", "0 0 * * *"},
    {"@hourly", "0 * * * *"}};

struct FieldSyntax {
  bool IsWeekday() const { return field == &CronPattern::weekday; }
  bool IsDay() const { return field == &CronPattern::day || IsWeekday(); }
  // Where `*` and `a/n` end. Weekday 7 is only another way to write 0.
  int Last() const { return IsWeekday() ? 6 : max; }

  CronField CronPattern::*field;
  const char* label;
  int min;
  int max;
  // Of the values from `min` on.
  absl::Span<const char* const> names;
};

constexpr FieldSyntax kFieldSyntaxes[] = {
    {&CronPattern::second, "second", 0, 59},
    {&CronPattern::minute, "minute", 0, 59},
    {&CronPattern::hour, "hour", 0, 23},
    {&CronPattern::day, "day-of-month", 1, 31},
    {&CronPattern::month, "month", 1, 12, kMonthNames},
    {&CronPattern::weekday, "day-of-week", 0, 7, kWeekdayNames}};

struct ValueRange {
  int first;
  int last;
};

template <typename... Parts>
absl::Status SyntaxError(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

std::string QuotedPart(absl::string_view text) { return Quoted({text.data(), text.size()}); }

bool IsDigits(absl::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), absl::ascii_isdigit);
}

std::optional<int> NumberWithin(absl::string_view text, int min, int max) {
  int number = 0;
  if (!IsDigits(text) || !absl::SimpleAtoi(text, &number)) return std::nullopt;
  if (number < min || number > max) return std::nullopt;
  return number;
}

// Such as L, LW, 15W, FRIL or MON#2.
bool IsQuartzSyntax(absl::string_view text) {
  const char last = absl::ascii_toupper(text.back());
  return last == 'L' || last == 'W' || absl::StrContains(text, '#');
}

absl::StatusOr<int> ParseValue(absl::string_view text, const FieldSyntax& syntax) {
  if (text.empty()) return SyntaxError("a value is missing");
  if (const std::optional<int> number = NumberWithin(text, syntax.min, syntax.max)) return *number;
  for (size_t i = 0; i < syntax.names.size(); ++i) {
    if (absl::EqualsIgnoreCase(text, syntax.names[i])) return syntax.min + static_cast<int>(i);
  }
  if (syntax.IsDay() && IsQuartzSyntax(text)) return SyntaxError("L, W and # are not supported");
  const std::string or_name =
      syntax.names.empty() ? "" : absl::StrCat(" or a name such as ", syntax.names[0]);
  return SyntaxError(QuotedPart(text), " is not a number from ", syntax.min, " to ", syntax.max,
                     or_name);
}

absl::StatusOr<ValueRange> ParseRange(absl::string_view text, bool has_step,
                                      const FieldSyntax& syntax) {
  if (text == "?" && !syntax.IsDay()) return SyntaxError("? is only for the two day fields");
  if (text == "*" || text == "?") return ValueRange{syntax.min, syntax.Last()};
  const size_t dash = text.find('-');
  TENURE_ASSIGN_OR_RETURN(const int first, ParseValue(text.substr(0, dash), syntax));
  if (dash == absl::string_view::npos) {
    return ValueRange{first, has_step ? std::max(first, syntax.Last()) : first};
  }
  TENURE_ASSIGN_OR_RETURN(int last, ParseValue(text.substr(dash + 1), syntax));
  if (syntax.IsWeekday() && first > 0 && last == 0) last = 7;
  if (last < first) return SyntaxError("the range ", QuotedPart(text), " runs backward");
  return ValueRange{first, last};
}

// A longer step than the field, as in `*/90` for minutes, would not do what its writer meant.
absl::StatusOr<int> ParseStep(absl::string_view text, const FieldSyntax& syntax) {
  const int max = syntax.Last() - syntax.min + 1;
  if (const std::optional<int> step = NumberWithin(text, 1, max)) return *step;
  return SyntaxError("the step ", QuotedPart(text), " is not a number from 1 to ", max);
}

absl::StatusOr<CronField> ParseField(absl::string_view text, const FieldSyntax& syntax) {
  CronField field{.starred = text.front() == '*' || text.front() == '?'};
  for (const absl::string_view item : absl::StrSplit(text, ',')) {
    const size_t slash = item.find('/');
    const bool has_step = slash != absl::string_view::npos;
    TENURE_ASSIGN_OR_RETURN(const ValueRange range,
                            ParseRange(item.substr(0, slash), has_step, syntax));
    TENURE_ASSIGN_OR_RETURN(const int step,
                            ParseStep(has_step ? item.substr(slash + 1) : "1", syntax));
    for (int value = range.first; value <= range.last; value += step) {
      field.values |= uint64_t{1} << (syntax.IsWeekday() ? value % 7 : value);
    }
  }
  return field;
}

// Every date falls on every weekday in some year, so only the lengths of months can rule a line
// out.
bool MatchesSomeDate(const CronPattern& pattern) {
  if (!pattern.day.starred && !pattern.weekday.starred) return true;
  constexpr std::chrono::year kLeapYear{2000};
  const int first_day = std::countr_zero(pattern.day.values);
  for (int month = 1; month <= 12; ++month) {
    if (pattern.month.Has(month) && (kLeapYear / month / first_day).ok()) return true;
  }
  return false;
}

absl::StatusOr<CronPattern> ParseNamedLine(const std::vector<std::string>& words) {
  for (const auto& [name, line] : kNamedLines) {
    if (!absl::EqualsIgnoreCase(words[0], name)) continue;
    if (words.size() > 1) return SyntaxError("cron ", name, " must stand alone");
    return ParseCronPattern(line);
  }
  return SyntaxError("cron ", Quoted(words[0]),
                     " is not supported; use @yearly, @monthly, @weekly, @daily or @hourly");
}

}  // namespace

absl::StatusOr<CronPattern> ParseCronPattern(std::string_view line) {
  if (line.size() > kMaxCronLineBytes) {
    return SyntaxError("cron is ", line.size(), " bytes, over the limit of ", kMaxCronLineBytes);
  }
  std::vector<std::string> words =
      absl::StrSplit(absl::StrReplaceAll(std::string(line), {{"\xEF\xBB\xBF", " "}}),
                     absl::ByAnyChar(" \t\r\n\v\f"), absl::SkipEmpty());
  if (!words.empty() && words[0].front() == '@') return ParseNamedLine(words);
  if (words.size() == 5) words.insert(words.begin(), "0");
  if (words.size() != 6) {
    return SyntaxError("cron ", Quoted(line), " needs 5 fields, or 6 with seconds first, but has ",
                       words.size());
  }

  CronPattern pattern;
  for (size_t i = 0; i < words.size(); ++i) {
    const FieldSyntax& syntax = kFieldSyntaxes[i];
    const absl::StatusOr<CronField> field = ParseField(words[i], syntax);
    if (!field.ok()) {
      return SyntaxError("cron ", syntax.label, " field ", Quoted(words[i]), ": ",
                         field.status().message());
    }
    pattern.*syntax.field = *field;
  }
  if (!MatchesSomeDate(pattern)) {
    return SyntaxError("cron ", Quoted(line),
                       " can never fire: no month in it has that day-of-month");
  }
  return pattern;
}

}  // namespace tenure
