// The mailbox states that were last written or read, so that a busy mailbox needs no read.
#ifndef TENURE_BROKER_JOURNAL_MAILBOX_CACHE_H_
#define TENURE_BROKER_JOURNAL_MAILBOX_CACHE_H_

#include <absl/container/flat_hash_map.h>
#include <absl/synchronization/mutex.h>

#include <deque>
#include <memory>
#include <string>
#include <utility>

#include "broker/journal/spec_cache.h"

namespace tenure::broker {

using MailboxState = std::shared_ptr<const std::string>;

// Thread-safe, and shared by all namespaces.
class MailboxCache {
 public:
  explicit MailboxCache(size_t capacity_bytes) : capacity_bytes_(capacity_bytes) {}

  // Null if it isn't here.
  MailboxState Find(CacheOwner owner, const std::string& mailbox) const;

  // For a state that has just been stored.
  void Set(CacheOwner owner, const std::string& mailbox, std::string state);

  // For a state that has been read, with evictions() from before the read. It is dropped if a newer
  // one is here, or may have come and gone meanwhile.
  void Offer(CacheOwner owner, const std::string& mailbox, MailboxState state, uint64_t evictions);
  uint64_t evictions() const;

 private:
  using Key = std::pair<CacheOwner, std::string>;

  void Put(Key key, MailboxState state) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const size_t capacity_bytes_;
  mutable absl::Mutex mutex_;
  absl::flat_hash_map<Key, MailboxState> states_ ABSL_GUARDED_BY(mutex_);
  std::deque<Key> by_age_ ABSL_GUARDED_BY(mutex_);
  size_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t evictions_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_JOURNAL_MAILBOX_CACHE_H_
