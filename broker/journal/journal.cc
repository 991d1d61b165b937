#include "broker/journal/journal.h"

#include <algorithm>

#include "broker/journal/recovery.h"
#include "broker/journal/rows.h"
#include "proto/limits.h"
#include "proto/status_macros.h"

namespace tenure::broker {
namespace {

// Leasing one task reads its whole row.
constexpr size_t kMaxSpecRowBytes = 128 * kKiB;
constexpr uint64_t kCommitsPerLogTrim = 64;

}  // namespace

absl::Status Journal::Load(const Store& store) {
  TENURE_ASSIGN_OR_RETURN(header_, Recover(store, state_, pacer_));
  return absl::OkStatus();
}

void Journal::Include(Sweep sweep) {
  std::move(sweep.writes.begin(), sweep.writes.end(), std::back_inserter(writes_));
  for (std::string& key : sweep.freed_keys) state_.SetKey(std::move(key), std::nullopt);
  header_.set_retained_bytes(header_.retained_bytes() - sweep.freed_bytes);
}

bool Journal::HasWork() const {
  return !state_.changes().empty() || !writes_.empty() || NextCheckpoint() <= state_.now.up;
}

Uptime Journal::NextCheckpoint() const {
  const auto oldest = state_.unsaved.Oldest();
  return oldest ? pacer_.DueTime(oldest->commit) : Uptime::max();
}

SealedCommit Journal::Seal() {
  const CommitNumber number = state_.unsaved.commit();
  Changes changes = state_.TakeChanges();
  WriteNewTasks(changes);
  WriteKeys(changes);
  for (auto& [task, attempt, bytes] : changes.large_outputs) {
    writes_.push_back(Write::Put(Table::kOutputs, OutputKey(task, attempt), std::move(bytes)));
  }

  stored::Commit commit;
  changes.log->SerializeToString(commit.mutable_records());
  pacer_.NoteCommit(number, commit.records().size(), state_.now.up);
  WriteCheckpoints(commit);
  writes_.push_back(Write::Put(Table::kLog, LogKey(number), commit.SerializeAsString()));
  WriteHeader();

  state_.unsaved.BeginCommit(Next(number));
  return {number, std::exchange(writes_, {}), std::move(changes.log)};
}

void Journal::WriteNewTasks(Changes& changes) {
  std::shared_ptr<SpecRow> row;
  const auto close_row = [&] {
    if (row == nullptr) return;
    writes_.push_back(Write::Put(Table::kSpecs, SpecsKey(row->last_task()), row->Serialize()));
    archive_.CacheSpecs(std::exchange(row, nullptr));
  };
  for (const auto& [number, submitted_at, task] : changes.new_tasks) {
    if (row == nullptr || row->page() != PageOf(number) || row->bytes() >= kMaxSpecRowBytes) {
      close_row();
      row = std::make_shared<SpecRow>(PageOf(number));
    }
    std::string payload = std::exchange(*task->mutable_payload(), {});
    const bool lies_inline = LiesInline(payload.size());
    row->Add({.task = number,
              .submitted_at = submitted_at,
              .form = task,
              .payload_bytes = static_cast<uint32_t>(payload.size()),
              .inline_payload = lies_inline ? payload : std::string_view()});
    if (!lies_inline) {
      writes_.push_back(Write::Put(Table::kPayloads, PayloadKey(number), std::move(payload)));
    }
  }
  close_row();
}

void Journal::WriteKeys(Changes& changes) {
  stored::KeyHolder row;
  for (auto& [key, holder] : changes.keys) {
    if (holder) {
      row.set_incarnation(Raw(holder->incarnation));
      row.set_task(Raw(holder->number));
      writes_.push_back(Write::Put(Table::kKeys, std::move(key), row.SerializeAsString()));
    } else {
      writes_.push_back(Write::Delete(Table::kKeys, std::move(key)));
    }
  }
}

void Journal::WriteCheckpoints(stored::Commit& commit) {
  // A full page with no task left has nothing to wait for, and saving it frees its memory.
  for (const PageNumber page : state_.tasks.TakeEmptiedPages()) {
    const ObjectId object(ObjectKind::kPage, Raw(page));
    if (page < PageOf(state_.next_task) && state_.unsaved.Contains(object)) {
      WriteCheckpoint(object, commit);
    }
  }
  while (NextCheckpoint() <= state_.now.up) {
    pacer_.NoteSaved(WriteCheckpoint(state_.unsaved.Oldest().value().object, commit));
  }
}

size_t Journal::WriteCheckpoint(ObjectId object, stored::Commit& commit) {
  constexpr size_t kRowOverheadBytes = 128;
  auto [bytes, history] = state_.Save(object);
  stored::SavedObject& saved = *commit.add_saved();
  saved.set_kind(Raw(object.first));
  saved.set_number(object.second);

  const size_t cost = kRowOverheadBytes + (bytes ? bytes->size() : 0);
  writes_.push_back(bytes ? Write::Put(Table::kObjects, ObjectKey(object), *std::move(bytes))
                          : Write::Delete(Table::kObjects, ObjectKey(object)));
  const PageNumber page{object.second};
  const CommitNumber number = state_.unsaved.commit();
  if (!history.bytes.empty()) {
    writes_.push_back(
        Write::Put(Table::kHistory, HistoryKey(page, number), std::move(history.bytes)));
  }
  if (history.retained_bytes > 0) {
    // The time of the save keeps the marks in order of writing, which the sweeper's cursor likes.
    const WallTime ended_by = std::max(history.last_end, state_.now.wall);
    writes_.push_back(Write::Put(Table::kExpiry, ExpiryKey(ended_by, number, page), ""));
    header_.set_retained_bytes(header_.retained_bytes() + history.retained_bytes);
  }
  return cost;
}

void Journal::WriteHeader() {
  const CommitNumber number = state_.unsaved.commit();
  const auto oldest = state_.unsaved.Oldest();
  const CommitNumber replay_from = oldest ? oldest->commit : Next(number);
  pacer_.ForgetBefore(replay_from);
  if (replay_from >= Next(log_start_, kCommitsPerLogTrim) || !oldest) {
    writes_.push_back(Write::DeleteRange(Table::kLog, LogKey(log_start_), LogKey(replay_from)));
    log_start_ = replay_from;
  }
  header_.set_last_commit(Raw(number));
  header_.set_replay_from(Raw(replay_from));
  header_.set_next_task(Raw(state_.next_task));
  writes_.push_back(Write::Put(Table::kHeader, HeaderKey(), header_.SerializeAsString()));
}

}  // namespace tenure::broker
