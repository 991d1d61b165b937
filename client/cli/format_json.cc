#include <nlohmann/json.hpp>

#include "client/cli/formats.h"

namespace tenure::cli {
namespace {

using Json = nlohmann::ordered_json;

// ASCII only, so that no control character reaches a terminal.
std::string JsonLine(const Json& object) {
  return object.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + "\n";
}

struct ToJson {
  Json operator()(std::monostate /*null*/) const { return nullptr; }
  Json operator()(const Record& record) const {
    Json object = Json::object();
    for (const Field& field : record) object[field.name] = std::visit(*this, field.value);
    return object;
  }
  template <typename Plain>
  Json operator()(const Plain& value) const {
    return value;
  }
};

Record AttemptRecord(const Attempt& attempt) {
  return {{"number", uint64_t{attempt.number}},         {"worker", attempt.worker},
          {"outcome", Name(attempt.outcome)},           {"error", TextOrNull(attempt.error)},
          {"start_time", TimeText(attempt.start_time)}, {"end_time", TimeOrNull(attempt.end_time)}};
}

Field::Value ProgressOrNull(const std::optional<Progress>& progress) {
  if (!progress) return {};
  return Record{{"done", progress->done},
                {"total", CountOrNull(progress->total)},
                {"message", TextOrNull(progress->message)}};
}

}  // namespace

std::string RecordJson(const Record& record) { return JsonLine(ToJson()(record)); }

std::string TaskJson(const TaskInfo& task, bool with_result) {
  Record headers;
  for (const auto& [name, value] : task.options.headers) headers.push_back({name, value});
  Json object = ToJson()(
      Joined(Joined({{"id", task.id}, {"queue", task.queue}}, OutcomeRecord(task, with_result)),
             {{"attempts", std::vector<std::string>()},
              {"submit_time", TimeText(task.submit_time)},
              {"ready_time", TimeOrNull(task.ready_time)},
              {"end_time", TimeOrNull(task.end_time)},
              {"options", OptionsRecord(task.options)},
              {"headers", headers},
              {"progress", ProgressOrNull(task.progress)}}));
  for (const Attempt& attempt : task.attempts) {
    object["attempts"].push_back(ToJson()(AttemptRecord(attempt)));
  }
  return JsonLine(object);
}

}  // namespace tenure::cli
