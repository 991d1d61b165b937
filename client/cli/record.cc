#include "client/cli/record.h"

#include <absl/strings/escaping.h>

#include "client/cli/console.h"
#include "client/cli/formats.h"
#include "client/cli/syntax.h"
#include "proto/text.h"

namespace tenure::cli {

Field::Value TextOrNull(const std::string& text) { return text.empty() ? Field::Value() : text; }

Field::Value CountOrNull(uint64_t count) { return count == 0 ? Field::Value() : count; }

Field::Value TimeOrNull(const std::optional<Time>& time) {
  return time ? TimeText(*time) : Field::Value();
}

Field BytesField(const std::string& name, const std::string& bytes) {
  if (IsUtf8(bytes)) return {name, bytes};
  return {name + "_base64", absl::Base64Escape(bytes)};
}

Record OutcomeRecord(const Outcome& outcome, bool with_result) {
  Record record = {{"state", Name(outcome.state)},
                   {"reason", TextOrNull(Name(outcome.reason))},
                   {"error", TextOrNull(outcome.error)}};
  if (with_result && outcome.succeeded()) record.push_back(BytesField("result", outcome.result));
  return record;
}

Record OptionsRecord(const TaskOptions& options) {
  Record given;
  const auto add_if = [&](bool is_given, const char* name, const Field::Value& value) {
    if (is_given) given.push_back({name, value});
  };
  const auto add_number = [&](const char* name, int64_t n) { add_if(n != 0, name, n); };
  const auto add_text = [&](const char* name, const std::string& text) {
    add_if(!text.empty(), name, text);
  };
  const auto add_duration = [&](const char* name, const std::optional<Duration>& duration) {
    if (duration) add_text(name, DurationText(*duration));
  };
  std::vector<std::string> inputs;
  inputs.reserve(options.after.size());
  for (const Input& input : options.after) inputs.push_back(input.Id().value_or(""));
  std::vector<std::string> limits;
  limits.reserve(options.limits.size());
  for (const LimitUse& use : options.limits) limits.push_back(LimitUseText(use));

  const RetryPolicy& retry = options.retry;
  add_number("priority", options.priority.value_or(0));
  add_duration("delay", options.delay);
  add_duration("timeout", options.timeout);
  add_duration("deadline", options.deadline);
  add_duration("start_within", options.start_within);
  add_number("attempts", retry.max_attempts);
  add_number("lost_leases", retry.max_lost_leases);
  add_duration("backoff", retry.initial_wait);
  add_duration("backoff_max", retry.max_wait);
  if (retry.backoff) add_text("backoff_kind", Name(*retry.backoff));
  add_if(options.at_most_once, "at_most_once", true);
  add_text("idempotency_key", options.idempotency_key);
  add_text("group", options.group);
  add_if(!inputs.empty(), "after", inputs);
  add_if(options.run_regardless, "run_regardless", true);
  add_text("mailbox", options.mailbox);
  add_text("fairness", options.fairness_key);
  add_if(!limits.empty(), "limits", limits);
  return given;
}

Record ThrottleRecord(const std::optional<bool>& paused, const std::optional<uint32_t>& concurrency,
                      const std::optional<Rate>& rate) {
  const bool has_rate = rate && rate->count > 0;
  return {{"paused", paused.value_or(false)},
          {"concurrency", CountOrNull(concurrency.value_or(0))},
          {"rate", TextOrNull(has_rate ? RateText(*rate) : "")},
          {"burst", CountOrNull(has_rate ? rate->burst : 0)}};
}

Record Joined(Record first, const Record& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

absl::Status PrintRecord(const Invocation& invocation, const Record& record) {
  return Print(invocation.json ? RecordJson(record) : FactTable(record));
}

absl::Status PrintRecords(const Invocation& invocation, const std::vector<Record>& records,
                          const std::vector<std::string>& columns) {
  if (!invocation.json) return Print(ColumnTable(columns).Add(records));
  std::string lines;
  for (const Record& record : records) lines += RecordJson(record);
  return Print(lines);
}

}  // namespace tenure::cli
