// The past of one page's tasks, gathered from its rows and from memory.
#ifndef TENURE_BROKER_JOURNAL_PAGE_HISTORY_H_
#define TENURE_BROKER_JOURNAL_PAGE_HISTORY_H_

#include <absl/status/statusor.h>

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "broker/core/task_id.h"
#include "broker/store/store.h"
#include "proto/arena_message.h"
#include "tenure/stored/v1/records.pb.h"

namespace tenure::broker {

class PageHistory {
 public:
  struct Entry {
    const stored::HistoryEntry* stored;
    // Empty unless the entry has an attempt.
    std::string_view worker;
  };

  // `unsaved` is the part that was in memory before this read. If a checkpoint has stored it since,
  // its entries appear twice.
  static absl::StatusOr<PageHistory> Read(const Store& store, PageNumber page,
                                          std::string_view unsaved = {});

  PageNumber page() const { return page_; }
  Incarnation incarnation() const { return incarnation_; }
  const std::vector<Entry>& entries() const { return entries_; }
  // The keys of the rows that were read, in order.
  const std::vector<std::string>& keys() const { return keys_; }

  // The entry with which the task left memory. Null if it hasn't, has been redriven, or is unknown.
  const stored::HistoryEntry* EndOf(TaskId id) const;
  const stored::HistoryEntry* EndAt(uint32_t slot) const { return ends_[slot]; }
  // How many attempts the task in that slot has ended.
  uint32_t AttemptsAt(uint32_t slot) const { return attempts_[slot]; }

 private:
  explicit PageHistory(PageNumber page) : page_(page) {}

  absl::Status Append(std::string_view bytes);

  PageNumber page_;
  Incarnation incarnation_{};
  std::vector<std::shared_ptr<stored::History>> parts_;
  std::vector<std::string> keys_;
  std::vector<Entry> entries_;
  std::array<const stored::HistoryEntry*, kTasksPerPage> ends_{};
  std::array<uint32_t, kTasksPerPage> attempts_{};
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_JOURNAL_PAGE_HISTORY_H_
