// The key of each row, and the reading of its value. docs/storage.md describes the layout.
#ifndef TENURE_BROKER_JOURNAL_ROWS_H_
#define TENURE_BROKER_JOURNAL_ROWS_H_

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>
#include <google/protobuf/message_lite.h>

#include <initializer_list>
#include <string>
#include <string_view>

#include "broker/core/types.h"
#include "broker/core/unsaved_objects.h"
#include "broker/store/store.h"
#include "tenure/v1/group.pb.h"

namespace tenure::broker {

// Numbers of eight bytes each, big-endian, so that keys sort as their numbers do.
std::string NumberKey(std::initializer_list<uint64_t> numbers);
// The number at `place` in such a key, or 0 if the key is too short.
uint64_t NumberInKey(std::string_view key, size_t place);

inline std::string HeaderKey() { return "position"; }
inline std::string LogKey(CommitNumber commit) { return NumberKey({Raw(commit)}); }
inline std::string ObjectKey(ObjectId object) {
  return NumberKey({Raw(object.first), object.second});
}
// A row of specs is named for its last task, so a forward scan from any of its tasks finds it
// first.
inline std::string SpecsKey(TaskNumber last_task) { return NumberKey({Raw(last_task)}); }
inline std::string HistoryKey(PageNumber page, CommitNumber commit = {}) {
  return NumberKey({Raw(page), Raw(commit)});
}
inline std::string PayloadKey(TaskNumber task) { return NumberKey({Raw(task)}); }
inline std::string OutputKey(TaskNumber task, uint32_t attempt) {
  return NumberKey({Raw(task), attempt});
}
// Says that a commit stored tasks of a page which had all ended by that time.
inline std::string ExpiryKey(WallTime ended_by, CommitNumber commit = {}, PageNumber page = {}) {
  return NumberKey({static_cast<uint64_t>(ToStored(ended_by)), Raw(commit), Raw(page)});
}
// Says that a group is forgotten, and its lists can go.
inline std::string ExpiryKey(WallTime time, CommitNumber commit, GroupNumber group) {
  return NumberKey({static_cast<uint64_t>(ToStored(time)), Raw(commit), 0, Raw(group)});
}
inline std::string IndexKey(v1::TaskState state, PageNumber page, CommitNumber commit = {}) {
  return NumberKey({static_cast<uint64_t>(state), Raw(page), Raw(commit)});
}
inline std::string GroupKey(GroupNumber group) { return NumberKey({Raw(group)}); }
// A stretch of a list is named for the list's length at its end.
inline std::string MembersKey(GroupNumber group, v1::MemberOrder order = {}, uint64_t length = 0) {
  return NumberKey({Raw(group), static_cast<uint64_t>(order), length});
}

// DATA_LOSS, naming the table, if the value isn't such a message.
absl::Status ParseRow(Table table, std::string_view value, google::protobuf::MessageLite& message);

// Store::Scan over the whole range, which stops at the visitor's first error and returns it.
absl::Status ScanRows(const Store& store, Table table, std::string_view begin, std::string_view end,
                      absl::FunctionRef<absl::Status(std::string_view, std::string_view)> visit);

}  // namespace tenure::broker

#endif  // TENURE_BROKER_JOURNAL_ROWS_H_
