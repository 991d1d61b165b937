// Named values, which a command describes once and which print as JSON or as a table.
#ifndef TENURE_CLIENT_CLI_RECORD_H_
#define TENURE_CLIENT_CLI_RECORD_H_

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "client/cli/invocation.h"
#include "tenure/limit.h"

namespace tenure::cli {

struct Field;
using Record = std::vector<Field>;

struct Field {
  // std::monostate is null in JSON, and a dash in a table.
  using Value = std::variant<std::monostate, bool, int64_t, uint64_t, std::string,
                             std::vector<std::string>, Record>;

  std::string name;
  Value value;
};

// Null for an empty text, a zero, or no time.
Field::Value TextOrNull(const std::string& text);
Field::Value CountOrNull(uint64_t count);
Field::Value TimeOrNull(const std::optional<Time>& time);

// The field `name` if the bytes are UTF-8, and otherwise `name`_base64.
Field BytesField(const std::string& name, const std::string& bytes);

// `with_result` says that the result was fetched.
Record OutcomeRecord(const Outcome& outcome, bool with_result);

// The options that were given, named like their flags, but for the headers.
Record OptionsRecord(const TaskOptions& options);

// The fields that queues and limits share.
Record ThrottleRecord(const std::optional<bool>& paused, const std::optional<uint32_t>& concurrency,
                      const std::optional<Rate>& rate);

Record Joined(Record first, const Record& second);

// A JSON object, or a line for each field.
absl::Status PrintRecord(const Invocation& invocation, const Record& record);

// A JSON object for each, or a table of the fields that `columns` names.
absl::Status PrintRecords(const Invocation& invocation, const std::vector<Record>& records,
                          const std::vector<std::string>& columns);

// PrintRecords, of what `describe` says about each item that a call returned.
template <typename Item>
absl::Status PrintAll(const Invocation& invocation, const absl::StatusOr<std::vector<Item>>& items,
                      Record (*describe)(const Item&), const std::vector<std::string>& columns) {
  if (!items.ok()) return items.status();
  std::vector<Record> records;
  records.reserve(items->size());
  for (const Item& item : *items) records.push_back(describe(item));
  return PrintRecords(invocation, records, columns);
}

// PrintRecord, in the same manner.
template <typename Item>
absl::Status PrintOne(const Invocation& invocation, const absl::StatusOr<Item>& item,
                      Record (*describe)(const Item&)) {
  return item.ok() ? PrintRecord(invocation, describe(*item)) : item.status();
}

}  // namespace tenure::cli

#endif  // TENURE_CLIENT_CLI_RECORD_H_
