#include <absl/strings/str_cat.h>
#include <absl/time/time.h>

#include <algorithm>
#include <chrono>

#include "client/cli/console.h"
#include "client/cli/formats.h"

namespace tenure::cli {
namespace {

using Row = std::vector<std::string>;

// Aligns rows of equal length. Only a row's last cell may hold users' text.
std::string Table(const std::vector<Row>& rows) {
  std::vector<size_t> widths(rows.front().size() - 1);
  for (const Row& row : rows) {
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

struct OptionText {
  std::string operator()(bool value) const { return value ? "yes" : "no"; }
  std::string operator()(int64_t value) const { return absl::StrCat(value); }
  std::string operator()(const std::string& value) const { return value; }
};

std::string FactTable(const TaskInfo& task) {
  std::vector<Row> rows = {{"id", task.id}, {"queue", task.queue}, {"state", Name(task.state)}};
  if (task.reason != EndReason::kNone) rows.push_back({"reason", Name(task.reason)});
  rows.push_back({"submitted", TimeText(task.submit_time)});
  if (task.ready_time) rows.push_back({"ready", TimeText(*task.ready_time)});
  if (task.end_time) rows.push_back({"ended", TimeText(*task.end_time)});
  for (const auto& [name, value] : GivenOptions(task.options)) {
    rows.push_back({name, std::visit(OptionText(), value)});
  }
  for (const auto& [name, value] : task.options.headers) {
    rows.push_back({"header", absl::StrCat(name, "=", value)});
  }
  return Table(rows);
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

std::string TaskTable(const TaskInfo& task) {
  if (task.attempts.empty()) return FactTable(task);
  return absl::StrCat(FactTable(task), "\n", AttemptTable(task.attempts));
}

std::vector<std::pair<std::string, OptionValue>> GivenOptions(const TaskOptions& options) {
  std::vector<std::pair<std::string, OptionValue>> given;
  const auto add_number = [&](const char* name, int64_t number) {
    if (number != 0) given.emplace_back(name, number);
  };
  const auto add_duration = [&](const char* name, const std::optional<Duration>& duration) {
    if (duration) given.emplace_back(name, DurationText(*duration));
  };
  const RetryPolicy& retry = options.retry;
  add_number("priority", options.priority);
  add_duration("delay", options.delay);
  add_duration("timeout", options.timeout);
  add_duration("deadline", options.deadline);
  add_duration("start_within", options.start_within);
  add_number("attempts", retry.max_attempts);
  add_number("lost_leases", retry.max_lost_leases);
  add_duration("backoff", retry.initial_wait);
  add_duration("backoff_max", retry.max_wait);
  if (retry.backoff != Backoff::kExponential)
    given.emplace_back("backoff_kind", Name(retry.backoff));
  if (options.at_most_once) given.emplace_back("at_most_once", true);
  if (!options.idempotency_key.empty()) {
    given.emplace_back("idempotency_key", options.idempotency_key);
  }
  return given;
}

std::string TimeText(Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::FromChrono(time), absl::UTCTimeZone());
}

std::string DurationText(Duration duration) {
  return absl::FormatDuration(absl::FromChrono(duration));
}

}  // namespace tenure::cli
