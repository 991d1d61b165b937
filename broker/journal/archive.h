// Reads what memory doesn't hold: payloads, results, past attempts and idempotency keys.
#ifndef TENURE_BROKER_JOURNAL_ARCHIVE_H_
#define TENURE_BROKER_JOURNAL_ARCHIVE_H_

#include <absl/status/statusor.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "broker/core/recent_keys.h"
#include "broker/journal/page_history.h"
#include "broker/journal/spec_cache.h"
#include "broker/journal/spec_row.h"
#include "broker/store/store.h"

namespace tenure::broker {

// Thread-safe. Every Read blocks, and gives NOT_FOUND for what was never stored or has been swept.
class Archive {
 public:
  Archive(const Store& store, SpecCache& cache)
      : store_(store), cache_(cache), owner_(cache.NewOwner()) {}

  void CacheSpecs(std::shared_ptr<const SpecRow> row) { cache_.Add(owner_, std::move(row)); }
  // The row that holds the task, or null if that would take a read.
  std::shared_ptr<const SpecRow> CachedSpecs(TaskNumber task) const {
    return cache_.Find(owner_, task);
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

 private:
  absl::StatusOr<std::string> ReadLargeOutput(TaskNumber task, uint32_t attempt) const;
  absl::StatusOr<std::string> ReadValue(Table table, const std::string& key) const;

  const Store& store_;
  SpecCache& cache_;
  const SpecCache::Owner owner_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_JOURNAL_ARCHIVE_H_
