// Reads what memory doesn't hold: payloads, results, past attempts, keys, states and members.
#ifndef TENURE_BROKER_JOURNAL_ARCHIVE_H_
#define TENURE_BROKER_JOURNAL_ARCHIVE_H_

#include <absl/status/statusor.h>

#include <atomic>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "broker/core/recent_keys.h"
#include "broker/journal/mailbox_cache.h"
#include "broker/journal/page_history.h"
#include "broker/journal/spec_cache.h"
#include "broker/journal/spec_row.h"
#include "broker/store/store.h"

namespace tenure::broker {

// What all namespaces share.
struct Caches {
  explicit Caches(size_t bytes_each) : specs(bytes_each), mailboxes(bytes_each) {}

  SpecCache specs;
  MailboxCache mailboxes;
  std::atomic<uint64_t> owners = 0;
};

// Thread-safe. Every Read blocks, and gives NOT_FOUND for what was never stored or has been swept.
class Archive {
 public:
  Archive(const Store& store, Caches& caches)
      : store_(store), caches_(caches), owner_(CacheOwner{++caches.owners}) {}

  const Store& store() const { return store_; }

  void CacheSpecs(std::shared_ptr<const SpecRow> row) { caches_.specs.Add(owner_, std::move(row)); }
  // The row that holds the task, or null if that would take a read.
  std::shared_ptr<const SpecRow> CachedSpecs(TaskNumber task) const {
    return caches_.specs.Find(owner_, task);
  }

  absl::StatusOr<std::shared_ptr<const SpecRow>> ReadSpecs(TaskNumber task);
  absl::StatusOr<std::string> ReadPayload(const Spec& spec) const;

  // The result or error of a stored::Step or a stored::HistoryEntry.
  template <typename Attempt>
  absl::StatusOr<std::string> ReadOutput(TaskNumber task, const Attempt& attempt) const {
    if (LiesInline(attempt.output_bytes())) return attempt.output();
    return ReadLargeOutput(task, attempt.attempt());
  }

  absl::StatusOr<PageHistory> ReadHistory(PageNumber page, std::string_view unsaved) const {
    return PageHistory::Read(store_, page, unsaved);
  }

  absl::StatusOr<KeyHolders> ReadKeyHolders(std::span<const std::string> scoped_keys) const;

  // Call once the state is durable, and before the mailbox's next lease goes out.
  void CacheMailboxState(const std::string& mailbox, std::string state) {
    caches_.mailboxes.Set(owner_, mailbox, std::move(state));
  }
  // Null if that would take a read.
  MailboxState CachedMailboxState(const std::string& mailbox) const {
    return caches_.mailboxes.Find(owner_, mailbox);
  }
  // Empty for a mailbox that has none.
  absl::StatusOr<MailboxState> ReadMailboxState(const std::string& mailbox);

  // The IDs from place `begin` up to `end` of one of a group's lists.
  absl::StatusOr<std::vector<TaskId>> ReadMembers(GroupNumber group, v1::MemberOrder order,
                                                  uint64_t begin, uint64_t end) const;

 private:
  absl::StatusOr<std::string> ReadLargeOutput(TaskNumber task, uint32_t attempt) const;
  absl::StatusOr<std::string> ReadValue(Table table, const std::string& key) const;

  const Store& store_;
  Caches& caches_;
  const CacheOwner owner_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_JOURNAL_ARCHIVE_H_
