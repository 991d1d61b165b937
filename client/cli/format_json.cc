#include <absl/strings/escaping.h>

#include <nlohmann/json.hpp>

#include "client/cli/formats.h"
#include "proto/text.h"

namespace tenure::cli {
namespace {

using Json = nlohmann::ordered_json;

// ASCII only, so that no control character reaches a terminal.
std::string JsonLine(const Json& object) {
  return object.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + "\n";
}

Json OrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }
Json OrNull(const std::optional<Time>& time) { return time ? Json(TimeText(*time)) : Json(); }

void AddOutcome(const Outcome& outcome, bool with_result, Json& object) {
  object["state"] = Name(outcome.state);
  object["reason"] = OrNull(Name(outcome.reason));
  object["error"] = OrNull(outcome.error);
  if (!with_result || !outcome.succeeded()) return;
  if (IsUtf8(outcome.result)) {
    object["result"] = outcome.result;
  } else {
    object["result_base64"] = absl::Base64Escape(outcome.result);
  }
}

Json AttemptObject(const Attempt& attempt) {
  return {{"number", attempt.number},
          {"worker", attempt.worker},
          {"outcome", Name(attempt.outcome)},
          {"error", OrNull(attempt.error)},
          {"start_time", TimeText(attempt.start_time)},
          {"end_time", OrNull(attempt.end_time)}};
}

}  // namespace

std::string TaskJson(const TaskInfo& task, bool with_result) {
  Json object = {{"id", task.id}, {"queue", task.queue}};
  AddOutcome(task, with_result, object);
  object["attempts"] = Json::array();
  for (const Attempt& attempt : task.attempts) object["attempts"].push_back(AttemptObject(attempt));
  object["submit_time"] = TimeText(task.submit_time);
  object["ready_time"] = OrNull(task.ready_time);
  object["end_time"] = OrNull(task.end_time);
  object["options"] = Json::object();
  for (const auto& [name, value] : GivenOptions(task.options)) {
    std::visit([&, &name = name](const auto& held) { object["options"][name] = held; }, value);
  }
  object["headers"] = Json::object();
  for (const auto& [name, value] : task.options.headers) object["headers"][name] = value;
  return JsonLine(object);
}

std::string SubmittedJson(const std::string& id, bool created, std::optional<uint64_t> line) {
  Json object;
  if (line) object["line"] = *line;
  object["id"] = id;
  object["created"] = created;
  return JsonLine(object);
}

std::string LineOutcomeJson(uint64_t line, const std::string& id, const Outcome& outcome) {
  Json object = {{"line", line}, {"id", OrNull(id)}};
  AddOutcome(outcome, /*with_result=*/true, object);
  return JsonLine(object);
}

std::string HealthJson(bool serving) { return JsonLine({{"serving", serving}}); }

}  // namespace tenure::cli
