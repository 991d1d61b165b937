// How things look in the output. docs/cli.md lists the JSON fields, which scripts rely on.
#ifndef TENURE_CLIENT_CLI_FORMATS_H_
#define TENURE_CLIENT_CLI_FORMATS_H_

#include <string>
#include <utility>
#include <vector>

#include "client/cli/record.h"
#include "tenure/task_info.h"

namespace tenure::cli {

// For scripts: one object and a newline. `with_result` says that the result was fetched.
std::string RecordJson(const Record& record);
std::string TaskJson(const TaskInfo& task, bool with_result);

// For people, with users' text escaped. A line for each field that isn't null.
std::string FactTable(const Record& record);
// The task's facts, then its attempts.
std::string TaskTable(const TaskInfo& task);
// The value on one line.
std::string CellText(const Field::Value& value);

// A table that can be printed in parts. A column never narrows.
class ColumnTable {
 public:
  explicit ColumnTable(std::vector<std::string> columns) : columns_(std::move(columns)) {}

  // A line for each record, after the headings if this is the first call.
  std::string Add(const std::vector<Record>& records);

 private:
  const std::vector<std::string> columns_;
  std::vector<size_t> widths_;
};

// Such as "3/10 resizing". Empty if the attempt has only logged.
std::string ProgressLine(const Progress& progress);
// RFC 3339 in UTC, to the millisecond.
std::string TimeText(Time time);
// As a flag would take it, such as "1m30s".
std::string DurationText(Duration duration);

}  // namespace tenure::cli

#endif  // TENURE_CLIENT_CLI_FORMATS_H_
