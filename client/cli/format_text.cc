#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/time/time.h>

#include <algorithm>
#include <chrono>

#include "client/cli/console.h"
#include "client/cli/formats.h"

namespace tenure::cli {
namespace {

using Row = std::vector<std::string>;

// Aligns rows of equal length, and widens `widths` to fit. Only the last cell is escaped here, and
// only it may have several lines.
std::string Table(const std::vector<Row>& rows, std::vector<size_t>& widths) {
  for (const Row& row : rows) {
    widths.resize(row.size() - 1);
    for (size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string table;
  for (const Row& row : rows) {
    std::string line;
    for (size_t i = 0; i < widths.size(); ++i) {
      absl::StrAppend(&line, row[i], std::string(widths[i] - row[i].size() + 2, ' '));
    }
    line += Printable(row.back(), line.size());
    line.erase(line.find_last_not_of(' ') + 1);
    absl::StrAppend(&table, line, "\n");
  }
  return table;
}

std::string Table(const std::vector<Row>& rows) {
  std::vector<size_t> widths;
  return Table(rows, widths);
}

struct ToText {
  std::string operator()(std::monostate /*null*/) const { return "-"; }
  std::string operator()(bool value) const { return value ? "yes" : "no"; }
  std::string operator()(int64_t value) const { return absl::StrCat(value); }
  std::string operator()(uint64_t value) const { return absl::StrCat(value); }
  std::string operator()(const std::string& value) const { return value; }
  std::string operator()(const std::vector<std::string>& words) const {
    return words.empty() ? "-" : absl::StrJoin(words, ",");
  }
  std::string operator()(const Record& record) const {
    if (record.empty()) return "-";
    return absl::StrJoin(record, " ", [this](std::string* text, const Field& field) {
      absl::StrAppend(text, field.name, "=", std::visit(*this, field.value));
    });
  }
};

Record TaskFacts(const TaskInfo& task) {
  Record facts = Joined({{"id", task.id},
                         {"queue", task.queue},
                         {"state", Name(task.state)},
                         {"reason", TextOrNull(Name(task.reason))},
                         {"submitted", TimeText(task.submit_time)},
                         {"ready", TimeOrNull(task.ready_time)},
                         {"ended", TimeOrNull(task.end_time)}},
                        OptionsRecord(task.options));
  for (const auto& [name, value] : task.options.headers) {
    facts.push_back({"header", absl::StrCat(name, "=", value)});
  }
  if (task.progress) facts.push_back({"progress", TextOrNull(ProgressLine(*task.progress))});
  if (task.attempts.empty() || task.attempts.back().error != task.error) {
    facts.push_back({"error", TextOrNull(task.error)});
  }
  return facts;
}

std::string AttemptTable(const std::vector<Attempt>& attempts) {
  std::vector<Row> rows = {{"ATTEMPT", "OUTCOME", "STARTED", "TOOK", "WORKER", "ERROR"}};
  for (const Attempt& attempt : attempts) {
    std::string took = "-";
    if (attempt.end_time) {
      took = DurationText(
          std::chrono::round<std::chrono::milliseconds>(*attempt.end_time - attempt.start_time));
    }
    rows.push_back({absl::StrCat(attempt.number), Name(attempt.outcome),
                    TimeText(attempt.start_time), took, attempt.worker, attempt.error});
  }
  return Table(rows);
}

}  // namespace

std::string FactTable(const Record& record) {
  std::vector<Row> rows;
  for (const Field& field : record) {
    if (std::holds_alternative<std::monostate>(field.value)) continue;
    rows.push_back({field.name, std::visit(ToText(), field.value)});
  }
  return Table(rows);
}

std::string TaskTable(const TaskInfo& task) {
  std::string facts = FactTable(TaskFacts(task));
  if (task.attempts.empty()) return facts;
  return absl::StrCat(facts, "\n", AttemptTable(task.attempts));
}

std::string CellText(const Field::Value& value) {
  return Printable(absl::StrReplaceAll(std::visit(ToText(), value), {{"\n", "\\n"}}));
}

std::string ColumnTable::Add(const std::vector<Record>& records) {
  std::vector<Row> rows;
  if (widths_.empty()) {
    Row& headings = rows.emplace_back(columns_);
    for (std::string& heading : headings) absl::AsciiStrToUpper(&heading);
  }
  for (const Record& record : records) {
    Row& row = rows.emplace_back();
    for (const std::string& column : columns_) {
      const auto field = std::find_if(record.begin(), record.end(),
                                      [&](const Field& each) { return each.name == column; });
      row.push_back(field == record.end() ? "-" : CellText(field->value));
    }
  }
  return Table(rows, widths_);
}

std::string ProgressLine(const Progress& progress) {
  if (progress.done == 0 && progress.total == 0) return progress.message;
  std::string line = absl::StrCat(progress.done);
  if (progress.total > 0) absl::StrAppend(&line, "/", progress.total);
  if (!progress.message.empty()) absl::StrAppend(&line, " ", progress.message);
  return line;
}

std::string TimeText(Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::FromChrono(time), absl::UTCTimeZone());
}

std::string DurationText(Duration duration) {
  return absl::FormatDuration(absl::FromChrono(duration));
}

}  // namespace tenure::cli
