#include "broker/journal/archive.h"

#include <algorithm>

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

absl::StatusOr<MailboxState> Archive::ReadMailboxState(const std::string& mailbox) {
  if (MailboxState state = CachedMailboxState(mailbox)) return state;
  const uint64_t evictions = caches_.mailboxes.evictions();
  TENURE_ASSIGN_OR_RETURN(std::optional<std::string> row,
                          store_.GetOne(Table::kMailboxes, mailbox));
  auto state = std::make_shared<const std::string>(std::move(row).value_or(""));
  caches_.mailboxes.Offer(owner_, mailbox, state, evictions);
  return state;
}

absl::StatusOr<std::vector<TaskId>> Archive::ReadMembers(GroupNumber group, v1::MemberOrder order,
                                                         uint64_t begin, uint64_t end) const {
  std::vector<TaskId> ids;
  if (begin >= end) return ids;
  absl::Status parsed;
  const auto visit = [&](std::string_view key, std::string_view value) {
    stored::Members members;
    parsed = ParseRow(Table::kMembers, value, members);
    uint64_t place = NumberInKey(key, 2);
    for (const stored::TaskRun& run : members.runs()) place -= run.count();
    for (const stored::TaskRun& run : members.runs()) {
      for (uint64_t i = std::max(begin, place) - place; i < run.count() && place + i < end; ++i) {
        ids.push_back({Incarnation{run.incarnation()}, TaskNumber{run.first_task() + i}});
      }
      place += run.count();
    }
    return parsed.ok() && place < end;
  };
  TENURE_RETURN_IF_ERROR(store_.Scan(Table::kMembers, MembersKey(group, order, begin + 1),
                                     MembersKey(group, order, ~uint64_t{0}), visit));
  TENURE_RETURN_IF_ERROR(parsed);
  return ids;
}

}  // namespace tenure::broker
