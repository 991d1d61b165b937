// How tasks look in the output. docs/cli.md lists the JSON fields, which scripts rely on.
#ifndef TENURE_CLIENT_CLI_FORMATS_H_
#define TENURE_CLIENT_CLI_FORMATS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "tenure/task_info.h"

namespace tenure::cli {

// For people: a table of the task's facts, then one of its attempts.
std::string TaskTable(const TaskInfo& task);

// For scripts: one object and a newline. `with_result` says that the result was fetched, and so can
// be shown.
std::string TaskJson(const TaskInfo& task, bool with_result);
std::string SubmittedJson(const std::string& id, bool created, std::optional<uint64_t> line);
// `id` is empty for a line that made no task.
std::string LineOutcomeJson(uint64_t line, const std::string& id, const Outcome& outcome);
std::string HealthJson(bool serving);

// The options that differ from their defaults, but for the headers. Both forms of a task show
// these.
using OptionValue = std::variant<bool, int64_t, std::string>;
std::vector<std::pair<std::string, OptionValue>> GivenOptions(const TaskOptions& options);

// RFC 3339 in UTC, to the millisecond.
std::string TimeText(Time time);
// As a flag would take it, such as "1m30s".
std::string DurationText(Duration duration);

}  // namespace tenure::cli

#endif  // TENURE_CLIENT_CLI_FORMATS_H_
