#include "broker/journal/side_rows.h"

#include "broker/journal/rows.h"
#include "proto/limits.h"

namespace tenure::broker {
namespace {

// Leasing one task reads its whole row.
constexpr size_t kMaxSpecRowBytes = 128 * kKiB;

Write PutOrDelete(Table table, std::string key, std::optional<std::string> value) {
  return value ? Write::Put(table, std::move(key), *std::move(value))
               : Write::Delete(table, std::move(key));
}

void WriteNewTasks(Changes& changes, Archive& archive, std::vector<Write>& writes) {
  std::shared_ptr<SpecRow> row;
  std::string form;
  const auto close_row = [&] {
    if (row == nullptr) return;
    writes.push_back(Write::Put(Table::kSpecs, SpecsKey(row->last_task()), row->Serialize()));
    archive.CacheSpecs(std::exchange(row, nullptr));
  };
  for (const auto& [number, submitted_at, task] : changes.new_tasks) {
    if (row == nullptr || row->page() != PageOf(number) || row->bytes() >= kMaxSpecRowBytes) {
      close_row();
      row = std::make_shared<SpecRow>(PageOf(number));
    }
    std::string payload = std::exchange(*task->mutable_payload(), {});
    task->SerializeToString(&form);
    const bool lies_inline = LiesInline(payload.size());
    row->Add({.task = number,
              .submitted_at = submitted_at,
              .form = form,
              .payload_bytes = static_cast<uint32_t>(payload.size()),
              .inline_payload = lies_inline ? payload : std::string_view()});
    if (!lies_inline) {
      writes.push_back(Write::Put(Table::kPayloads, PayloadKey(number), std::move(payload)));
    }
  }
  close_row();
}

void WriteKeys(Changes& changes, std::vector<Write>& writes) {
  stored::KeyHolder row;
  for (auto& [key, holder] : changes.keys) {
    if (holder) {
      row.set_incarnation(Raw(holder->incarnation));
      row.set_task(Raw(holder->number));
    }
    writes.push_back(PutOrDelete(Table::kKeys, std::move(key),
                                 holder ? std::optional(row.SerializeAsString()) : std::nullopt));
  }
}

void WriteGroup(Changes::GroupChange& group, CommitNumber commit, WallTime now,
                std::vector<Write>& writes) {
  writes.push_back(PutOrDelete(Table::kGroups, GroupKey(group.number), std::move(group.row)));
  if (group.had_lists) {
    writes.push_back(Write::Put(Table::kExpiry, ExpiryKey(now, commit, group.number), ""));
  }
  const auto append = [&](v1::MemberOrder order, const std::pair<uint64_t, stored::Members>& gain) {
    if (gain.second.runs().empty()) return;
    writes.push_back(Write::Put(Table::kMembers, MembersKey(group.number, order, gain.first),
                                gain.second.SerializeAsString()));
  };
  append(v1::MEMBER_ORDER_SUBMIT, group.joined);
  append(v1::MEMBER_ORDER_COMPLETION, group.ended);
}

}  // namespace

void WriteSideRows(Changes& changes, CommitNumber commit, WallTime now, Archive& archive,
                   std::vector<Write>& writes) {
  WriteNewTasks(changes, archive, writes);
  WriteKeys(changes, writes);
  for (auto& [task, attempt, bytes] : changes.large_outputs) {
    writes.push_back(Write::Put(Table::kOutputs, OutputKey(task, attempt), std::move(bytes)));
  }
  for (const auto& [mailbox, state] : changes.mailbox_states) {
    writes.push_back(PutOrDelete(Table::kMailboxes, mailbox,
                                 state.empty() ? std::nullopt : std::optional(state)));
  }
  for (Changes::GroupChange& group : changes.groups) WriteGroup(group, commit, now, writes);
  for (auto& [key, row] : changes.settings) {
    writes.push_back(PutOrDelete(Table::kSettings, key, std::move(row)));
  }
}

}  // namespace tenure::broker
