#include "broker/journal/page_history.h"

#include <algorithm>

#include "broker/journal/rows.h"
#include "proto/status_macros.h"

namespace tenure::broker {

absl::StatusOr<PageHistory> PageHistory::Read(const Store& store, PageNumber page,
                                              std::string_view unsaved) {
  PageHistory history(page);
  TENURE_RETURN_IF_ERROR(ScanRows(store, Table::kHistory, HistoryKey(page), HistoryKey(Next(page)),
                                  [&](std::string_view key, std::string_view value) {
                                    history.keys_.emplace_back(key);
                                    return history.Append(value);
                                  }));
  if (!unsaved.empty()) TENURE_RETURN_IF_ERROR(history.Append(unsaved));
  return history;
}

absl::Status PageHistory::Append(std::string_view bytes) {
  stored::History& part = *parts_.emplace_back(NewArenaMessage<stored::History>());
  TENURE_RETURN_IF_ERROR(ParseRow(Table::kHistory, bytes, part));
  incarnation_ = Incarnation{part.incarnation()};
  std::string_view worker;
  for (const stored::HistoryEntry& entry : part.entries()) {
    if (entry.slot() >= kTasksPerPage) return absl::DataLossError("a history entry has no task");
    if (!entry.worker().empty()) worker = entry.worker();
    entries_.push_back({&entry, entry.attempt() != 0 ? worker : std::string_view()});
    if (entry.state() != v1::TASK_STATE_UNSPECIFIED) ends_[entry.slot()] = &entry;
    if (entry.redriven()) ends_[entry.slot()] = nullptr;
    attempts_[entry.slot()] = std::max(attempts_[entry.slot()], entry.attempt());
  }
  return absl::OkStatus();
}

const stored::HistoryEntry* PageHistory::EndOf(TaskId id) const {
  if (id.incarnation != incarnation_ || PageOf(id.number) != page_) return nullptr;
  return ends_[SlotOf(id.number)];
}

}  // namespace tenure::broker
