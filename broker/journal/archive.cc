#include "broker/journal/archive.h"

#include "broker/journal/rows.h"
#include "proto/status_macros.h"

namespace tenure::broker {
namespace {

absl::Status NotStored() { return absl::NotFoundError("the task is not in the store"); }

}  // namespace

absl::StatusOr<std::shared_ptr<const SpecRow>> Archive::ReadSpecs(TaskNumber task) {
  if (auto row = CachedSpecs(task)) return row;
  absl::StatusOr<std::shared_ptr<const SpecRow>> row = NotStored();
  TENURE_RETURN_IF_ERROR(store_.Scan(Table::kSpecs, SpecsKey(task),
                                     SpecsKey(TaskAt(Next(PageOf(task)))),
                                     [&](std::string_view key, std::string_view value) {
                                       row = SpecRow::Parse(key, value);
                                       return false;
                                     }));
  if (!row.ok()) return row;
  if (!(*row)->Find(task)) return NotStored();
  CacheSpecs(*row);
  return row;
}

absl::StatusOr<std::string> Archive::ReadPayload(const Spec& spec) const {
  if (LiesInline(spec.payload_bytes)) return std::string(spec.inline_payload);
  return ReadValue(Table::kPayloads, PayloadKey(spec.task));
}

absl::StatusOr<std::string> Archive::ReadLargeOutput(TaskNumber task, uint32_t attempt) const {
  return ReadValue(Table::kOutputs, OutputKey(task, attempt));
}

absl::StatusOr<std::string> Archive::ReadValue(Table table, const std::string& key) const {
  TENURE_ASSIGN_OR_RETURN(std::optional<std::string> value, store_.GetOne(table, key));
  if (!value) return NotStored();
  return *std::move(value);
}

absl::StatusOr<KeyHolders> Archive::ReadKeyHolders(std::span<const std::string> scoped_keys) const {
  TENURE_ASSIGN_OR_RETURN(const auto values, store_.Get(Table::kKeys, scoped_keys));
  KeyHolders holders;
  stored::KeyHolder holder;
  for (size_t i = 0; i < values.size(); ++i) {
    if (!values[i]) continue;
    TENURE_RETURN_IF_ERROR(ParseRow(Table::kKeys, *values[i], holder));
    holders[scoped_keys[i]] = {Incarnation{holder.incarnation()}, TaskNumber{holder.task()}};
  }
  return holders;
}

}  // namespace tenure::broker
