#include "broker/journal/journal.h"

#include <algorithm>

#include "broker/journal/recovery.h"
#include "broker/journal/rows.h"
#include "broker/journal/side_rows.h"
#include "proto/status_macros.h"

namespace tenure::broker {

absl::Status Journal::Load() {
  TENURE_ASSIGN_OR_RETURN(header_, Recover(archive_.store(), state_, pacer_));
  return tallies_.Load(archive_.store());
}

void Journal::Include(Removal removal) {
  std::move(removal.writes.begin(), removal.writes.end(), std::back_inserter(writes_));
  for (std::string& key : removal.freed_keys) state_.SetKey(std::move(key), std::nullopt);
  tallies_.Add(removal.tallies);
  header_.set_retained_bytes(header_.retained_bytes() - removal.freed_bytes);
}

Duration Journal::TimeToNextWork() const {
  if (!state_.changes().empty() || !writes_.empty() || !urgent_pages_.empty()) return {};
  return std::min(NextCheckpoint() - state_.now.up, window_.NextDue() - state_.now.wall);
}

Uptime Journal::NextCheckpoint() const {
  const auto oldest = state_.unsaved.Oldest();
  return oldest ? pacer_.DueTime(oldest->commit) : Uptime::max();
}

Tallies Journal::CountFinished() const {
  Tallies tallies = tallies_.tallies();
  state_.unsaved.ForEach([&](ObjectId object) {
    if (object.first != ObjectKind::kPage) return;
    if (const UnsavedHistory* history = state_.tasks.UnsavedHistoryOf(PageNumber{object.second})) {
      AddTallies(history->ended, tallies);
      AddTallies(history->redriven, tallies);
    }
  });
  return tallies;
}

SealedCommit Journal::Seal() {
  const CommitNumber number = state_.unsaved.commit();
  Changes changes = state_.TakeChanges();
  WriteSideRows(changes, number, state_.now.wall, archive_, writes_);

  stored::Commit commit;
  commit.set_incarnation(Raw(state_.incarnation));
  changes.log->SerializeToString(commit.mutable_records());
  pacer_.NoteCommit(number, commit.records().size(), state_.now.up);
  WriteCheckpoints(commit);
  tallies_.Flush(writes_);
  writes_.push_back(Write::Put(Table::kLog, LogKey(number), commit.SerializeAsString()));
  const size_t log_bytes = writes_.back().value.size();
  window_.NoteCommit(number, log_bytes, !changes.log->records().empty(), state_.now.wall);
  WriteHeader();

  state_.unsaved.BeginCommit(Next(number));
  return {{number, state_.incarnation, std::move(changes.log)},
          log_bytes,
          std::exchange(writes_, {}),
          std::move(changes.mailbox_states)};
}

void Journal::WriteCheckpoints(stored::Commit& commit) {
  // A full page with no task left has nothing to wait for, and saving it frees its memory.
  for (const PageNumber page : state_.tasks.TakeEmptiedPages()) {
    if (page < PageOf(state_.next_task)) SaveNow(page);
  }
  for (const PageNumber page : std::exchange(urgent_pages_, {})) {
    const ObjectId object(ObjectKind::kPage, Raw(page));
    if (state_.unsaved.Contains(object)) WriteCheckpoint(object, commit);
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
  if (!history.bytes.empty()) WriteHistory(PageNumber{object.second}, std::move(history));
  return cost;
}

void Journal::WriteHistory(PageNumber page, UnsavedHistory history) {
  const CommitNumber number = state_.unsaved.commit();
  writes_.push_back(
      Write::Put(Table::kHistory, HistoryKey(page, number), std::move(history.bytes)));
  tallies_.Add(history.ended);
  tallies_.Add(history.redriven);
  for (const v1::TaskState state : kFinalStates) {
    stored::IndexEntry entry;
    for (const auto& [queue, counts] : history.ended) {
      if (counts[state] > 0) entry.add_queues(queue);
    }
    if (entry.queues().empty()) continue;
    entry.mutable_groups()->Add(history.groups.begin(), history.groups.end());
    writes_.push_back(
        Write::Put(Table::kIndex, IndexKey(state, page, number), entry.SerializeAsString()));
  }
  if (history.retained_bytes > 0) {
    // The time of the save keeps the marks in order of writing, which the sweeper's cursor likes.
    const WallTime ended_by = std::max(history.last_end, state_.now.wall);
    writes_.push_back(Write::Put(Table::kExpiry, ExpiryKey(ended_by, number, page), ""));
    header_.set_retained_bytes(header_.retained_bytes() + history.retained_bytes);
  }
}

void Journal::WriteHeader() {
  const CommitNumber number = state_.unsaved.commit();
  const auto oldest = state_.unsaved.Oldest();
  const CommitNumber replay_from = oldest ? oldest->commit : Next(number);
  pacer_.ForgetBefore(replay_from);
  header_.set_last_commit(Raw(number));
  header_.set_replay_from(Raw(replay_from));
  header_.set_next_task(Raw(state_.next_task));
  header_.set_last_group(Raw(state_.last_group));
  header_.set_incarnation(Raw(state_.incarnation));
  if (const auto spare = window_.Trim(state_.now.wall)) {
    writes_.push_back(Write::DeleteRange(Table::kLog, LogKey(spare->first), LogKey(spare->second)));
  }
  writes_.push_back(Write::Put(Table::kHeader, HeaderKey(), header_.SerializeAsString()));
}

}  // namespace tenure::broker
