#include "client/cli/submit.h"

#include <chrono>
#include <deque>
#include <utility>
#include <vector>

#include "client/cli/console.h"
#include "client/cli/formats.h"
#include "client/cli/input.h"
#include "client/cli/line_submit.h"
#include "proto/status_macros.h"

namespace tenure::cli {
namespace {

// Waits until the task is durable.
absl::StatusOr<std::string> IdLine(const Invocation& invocation, const Task& task,
                                   std::optional<uint64_t> line) {
  TENURE_ASSIGN_OR_RETURN(const std::string id, task.Id());
  if (!invocation.json) return id + "\n";
  TENURE_ASSIGN_OR_RETURN(const bool created, task.Created());
  return RecordJson(
      Joined(line ? Record{{"line", *line}} : Record(), {{"id", id}, {"created", created}}));
}

// Submits all of `lines` before waiting for any, so that they share commits.
absl::Status SubmitTogether(const Invocation& invocation, const SubmitArguments& arguments,
                            std::deque<Line> lines) {
  using Clock = std::chrono::steady_clock;
  std::vector<LineSubmit> submits;
  absl::Status too_long;
  for (Line& line : lines) {
    if (!line.text.ok()) {
      too_long = AtLine(line.number, line.text.status());
      break;
    }
    submits.emplace_back(invocation.client, arguments.queue, arguments.options, std::move(line));
  }

  std::string ids;
  absl::Status status;
  Clock::time_point print_time = Clock::now();
  for (auto submit = submits.begin(); submit != submits.end(); ++submit) {
    while (submit->SendAgainIfCrowdedOut()) {
      for (auto later = submit + 1; later != submits.end(); ++later) later->SendAgainIfCrowdedOut();
    }
    const absl::StatusOr<std::string> id = IdLine(invocation, submit->task(), submit->number());
    if (id.ok()) {
      ids += *id;
    } else if (status.ok()) {
      status = AtLine(submit->number(), id.status());
    }
    // Behind a cap, the rest may take hours.
    if (Clock::now() - print_time > std::chrono::milliseconds(100)) {
      status.Update(Print(std::exchange(ids, {})));
      print_time = Clock::now();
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
    TENURE_RETURN_IF_ERROR(SubmitTogether(invocation, arguments, std::move(lines)));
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
