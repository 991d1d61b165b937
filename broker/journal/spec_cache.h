// The rows of specs that were last written or read, so that a task which is leased soon after it
// was submitted needs no read.
#ifndef TENURE_BROKER_JOURNAL_SPEC_CACHE_H_
#define TENURE_BROKER_JOURNAL_SPEC_CACHE_H_

#include <absl/container/btree_map.h>
#include <absl/synchronization/mutex.h>

#include <deque>
#include <memory>
#include <utility>

#include "broker/journal/spec_row.h"

namespace tenure::broker {

// One namespace's part of a cache.
enum class CacheOwner : uint64_t {};

// Thread-safe, and shared by all namespaces. A task's spec never changes, so nothing goes stale.
class SpecCache {
 public:
  explicit SpecCache(size_t capacity_bytes) : capacity_bytes_(capacity_bytes) {}

  void Add(CacheOwner owner, std::shared_ptr<const SpecRow> row);
  // Null if no row here holds the task.
  std::shared_ptr<const SpecRow> Find(CacheOwner owner, TaskNumber task) const;

 private:
  using Key = std::pair<CacheOwner, TaskNumber>;

  const size_t capacity_bytes_;
  mutable absl::Mutex mutex_;
  absl::btree_map<Key, std::shared_ptr<const SpecRow>> rows_ ABSL_GUARDED_BY(mutex_);
  std::deque<Key> by_age_ ABSL_GUARDED_BY(mutex_);
  size_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_JOURNAL_SPEC_CACHE_H_
