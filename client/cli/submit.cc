#include "client/cli/submit.h"

#include <deque>
#include <vector>

#include "client/cli/console.h"
#include "client/cli/formats.h"
#include "client/cli/input.h"
#include "proto/status_macros.h"

namespace tenure::cli {
namespace {

// Waits until the task is durable.
absl::StatusOr<std::string> IdLine(const Invocation& invocation, const Task& task,
                                   std::optional<uint64_t> line) {
  TENURE_ASSIGN_OR_RETURN(const std::string id, task.Id());
  if (!invocation.json) return id + "\n";
  TENURE_ASSIGN_OR_RETURN(const bool created, task.Created());
  return SubmittedJson(id, created, line);
}

// Submits all of `lines` before waiting for any, so that they share commits.
absl::Status SubmitTogether(const Invocation& invocation, const SubmitArguments& arguments,
                            const std::deque<Line>& lines) {
  std::vector<Task> tasks;
  absl::Status too_long;
  for (const Line& line : lines) {
    if (!line.text.ok()) {
      too_long = AtLine(line.number, line.text.status());
      break;
    }
    tasks.push_back(SubmitLine(invocation.client, arguments.queue, line, arguments.options));
  }

  std::string ids;
  absl::Status status;
  for (size_t i = 0; i < tasks.size(); ++i) {
    const absl::StatusOr<std::string> id = IdLine(invocation, tasks[i], lines[i].number);
    if (id.ok()) {
      ids += *id;
    } else if (status.ok()) {
      status = AtLine(lines[i].number, id.status());
    }
  }
  status.Update(too_long);
  status.Update(Print(ids));
  return status;
}

absl::Status SubmitLines(const Invocation& invocation, const SubmitArguments& arguments) {
  for (LineReader reader; !reader.ended();) {
    std::deque<Line> lines;
    const absl::Status read = reader.Read(&lines);
    TENURE_RETURN_IF_ERROR(SubmitTogether(invocation, arguments, lines));
    TENURE_RETURN_IF_ERROR(read);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Submit(const Invocation& invocation, const SubmitArguments& arguments) {
  if (arguments.lines == arguments.payload.has_value()) {
    return absl::InvalidArgumentError("give one of: a payload, - for standard input, or --lines");
  }
  if (arguments.lines) return SubmitLines(invocation, arguments);
  TENURE_ASSIGN_OR_RETURN(const std::string payload, ReadPayload(*arguments.payload));
  const Task task = invocation.client.Submit(arguments.queue, payload, arguments.options);
  TENURE_ASSIGN_OR_RETURN(const std::string id, IdLine(invocation, task, std::nullopt));
  return Print(id);
}

}  // namespace tenure::cli
