#include "broker/journal/rows.h"

#include <absl/strings/str_cat.h>

#include "proto/status_macros.h"

namespace tenure::broker {

std::string NumberKey(std::initializer_list<uint64_t> numbers) {
  std::string key;
  key.reserve(numbers.size() * sizeof(uint64_t));
  for (const uint64_t number : numbers) {
    for (int shift = 56; shift >= 0; shift -= 8) key.push_back(static_cast<char>(number >> shift));
  }
  return key;
}

uint64_t NumberInKey(std::string_view key, size_t place) {
  if (key.size() < (place + 1) * sizeof(uint64_t)) return 0;
  uint64_t number = 0;
  for (const char byte : key.substr(place * sizeof(uint64_t), sizeof(uint64_t))) {
    number = number << 8 | static_cast<uint8_t>(byte);
  }
  return number;
}

absl::Status ParseRow(Table table, std::string_view value, google::protobuf::MessageLite& message) {
  if (message.ParseFromArray(value.data(), static_cast<int>(value.size()))) return absl::OkStatus();
  return absl::DataLossError(
      absl::StrCat("a row of the table \"", std::string(kTableNames[Raw(table)]), "\" is damaged"));
}

absl::Status ScanRows(const Store& store, Table table, std::string_view begin, std::string_view end,
                      absl::FunctionRef<absl::Status(std::string_view, std::string_view)> visit) {
  absl::Status visited;
  TENURE_RETURN_IF_ERROR(
      store.Scan(table, begin, end, [&](std::string_view key, std::string_view value) {
        visited = visit(key, value);
        return visited.ok();
      }));
  return visited;
}

}  // namespace tenure::broker
