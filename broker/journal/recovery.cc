#include "broker/journal/recovery.h"

#include <absl/strings/str_cat.h>

#include "broker/journal/rows.h"
#include "proto/arena_message.h"
#include "proto/status_macros.h"

namespace tenure::broker {
namespace {

absl::StatusOr<stored::Header> ReadHeader(const Store& store) {
  TENURE_ASSIGN_OR_RETURN(const auto row, store.GetOne(Table::kHeader, HeaderKey()));
  stored::Header header;
  header.set_replay_from(1);
  if (row) TENURE_RETURN_IF_ERROR(ParseRow(Table::kHeader, *row, header));
  return header;
}

// Visits the commits to replay, and checks that they run without a gap up to the header's last.
absl::Status ScanLog(const Store& store, const stored::Header& header,
                     absl::FunctionRef<absl::Status(CommitNumber, const stored::Commit&)> visit) {
  CommitNumber expected{header.replay_from()};
  const auto gap = [&] {
    return absl::DataLossError(absl::StrCat("the log is broken at commit ", Raw(expected),
                                            ", and should end at ", header.last_commit()));
  };
  stored::Commit commit;
  TENURE_RETURN_IF_ERROR(ScanRows(store, Table::kLog, LogKey(expected), "",
                                  [&](std::string_view key, std::string_view value) {
                                    if (key != LogKey(expected)) return gap();
                                    TENURE_RETURN_IF_ERROR(ParseRow(Table::kLog, value, commit));
                                    return visit(std::exchange(expected, Next(expected)), commit);
                                  }));
  return Raw(expected) == header.last_commit() + 1 ? absl::OkStatus() : gap();
}

// The log, and not each checkpoint, says what is covered, since a finished page leaves no row.
absl::StatusOr<Stamps> ReadStamps(const Store& store, const stored::Header& header) {
  Stamps stamps;
  TENURE_RETURN_IF_ERROR(
      ScanLog(store, header, [&](CommitNumber number, const stored::Commit& commit) {
        for (const stored::SavedObject& saved : commit.saved()) {
          stamps[{static_cast<ObjectKind>(saved.kind()), saved.number()}] = number;
        }
        return absl::OkStatus();
      }));
  return stamps;
}

absl::Status ReadGroupsAndSettings(const Store& store, State& state) {
  TENURE_RETURN_IF_ERROR(
      ScanRows(store, Table::kGroups, "", "", [&](std::string_view key, std::string_view value) {
        auto& group =
            state.loaded_groups.emplace_back(GroupNumber{NumberInKey(key, 0)}, stored::Group());
        return ParseRow(Table::kGroups, value, group.second);
      }));
  return ScanRows(store, Table::kSettings, "", "", [&](std::string_view, std::string_view value) {
    return ParseRow(Table::kSettings, value, state.loaded_settings.emplace_back());
  });
}

}  // namespace

absl::StatusOr<stored::Header> Recover(const Store& store, State& state, CheckpointPacer& pacer) {
  TENURE_ASSIGN_OR_RETURN(const stored::Header header, ReadHeader(store));
  state.next_task = TaskNumber{header.next_task()};
  state.last_group = GroupNumber{header.last_group()};
  TENURE_RETURN_IF_ERROR(ReadGroupsAndSettings(store, state));
  TENURE_RETURN_IF_ERROR(
      ScanRows(store, Table::kObjects, "", "", [&](std::string_view key, std::string_view value) {
        return state.Restore({static_cast<ObjectKind>(NumberInKey(key, 0)), NumberInKey(key, 1)},
                             value);
      }));

  TENURE_ASSIGN_OR_RETURN(Stamps stamps, ReadStamps(store, header));
  state.unsaved.SetStamps(std::move(stamps));
  TENURE_RETURN_IF_ERROR(
      ScanLog(store, header, [&](CommitNumber number, const stored::Commit& commit) {
        state.unsaved.BeginCommit(number);
        pacer.NoteCommit(number, commit.records().size(), state.now.up);
        const auto log = NewArenaMessage<stored::Records>();
        TENURE_RETURN_IF_ERROR(ParseRow(Table::kLog, commit.records(), *log));
        for (const stored::Record& record : log->records()) {
          TENURE_RETURN_IF_ERROR(state.Apply(record));
        }
        return absl::OkStatus();
      }));
  state.unsaved.SetStamps({});
  state.unsaved.BeginCommit(CommitNumber{header.last_commit() + 1});
  return header;
}

}  // namespace tenure::broker
