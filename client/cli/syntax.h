// The small forms that flags take. Each parser's error quotes the text, and says what is wanted.
#ifndef TENURE_CLIENT_CLI_SYNTAX_H_
#define TENURE_CLIENT_CLI_SYNTAX_H_

#include <absl/status/statusor.h>

#include <chrono>
#include <cstdint>
#include <string>

#include "tenure/limit.h"
#include "tenure/task_info.h"

namespace tenure::cli {

// Any text but none, which is what an unset shell variable gives.
absl::StatusOr<std::string> ParseWord(const std::string& text);
absl::StatusOr<uint64_t> ParseCount(const std::string& text, uint64_t least, uint64_t most);
absl::StatusOr<Input> ParseInput(const std::string& text);
// NAME=VALUE.
absl::StatusOr<Headers::value_type> ParseHeader(const std::string& text);
// NAME[:KEY]. The key may hold colons.
absl::StatusOr<LimitName> ParseLimitName(const std::string& text);
// NAME[:KEY][=WEIGHT]. A key that holds `=` needs the weight.
absl::StatusOr<LimitUse> ParseLimitUse(const std::string& text);
// "5/s", "100/m", "3/10s", or "0" for no limit.
absl::StatusOr<Rate> ParseRate(const std::string& text);
// RFC 3339.
absl::StatusOr<std::chrono::sys_seconds> ParseMoment(const std::string& text);
// The lower-case names.
absl::StatusOr<TaskState> ParseState(const std::string& text);
absl::StatusOr<EndReason> ParseReason(const std::string& text);

// What the parsers take.
std::string LimitNameText(const LimitName& name);
std::string LimitUseText(const LimitUse& use);
std::string RateText(const Rate& rate);

}  // namespace tenure::cli

#endif  // TENURE_CLIENT_CLI_SYNTAX_H_
