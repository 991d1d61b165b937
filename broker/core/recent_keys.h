// Recent changes to idempotency keys. The keys are on disk, and are read before a submit reaches
// the core. This holds what such a read may have missed.
#ifndef TENURE_BROKER_CORE_RECENT_KEYS_H_
#define TENURE_BROKER_CORE_RECENT_KEYS_H_

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <optional>
#include <string>
#include <utility>

#include "broker/core/task_id.h"
#include "broker/core/types.h"

namespace tenure::broker {

// An idempotency key with its queue.
inline std::string ScopedKey(const std::string& queue, const std::string& key) {
  return (queue + '\0').append(key);
}

// The holders of some scoped keys, as read from disk. A free key is absent.
using KeyHolders = absl::flat_hash_map<std::string, TaskId>;

class RecentKeys {
 public:
  // An empty `holder` frees the key.
  void Set(const std::string& key, std::optional<TaskId> holder, CommitNumber commit);

  std::optional<TaskId> HolderOf(const std::string& key, const KeyHolders& from_disk) const;

  // Call once every read that is yet to be used has seen `commit`.
  void ForgetThrough(CommitNumber commit);

 private:
  struct Change {
    std::optional<TaskId> holder;
    CommitNumber commit{};
  };

  absl::flat_hash_map<std::string, Change> changes_;
  std::deque<std::pair<CommitNumber, std::string>> by_age_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_RECENT_KEYS_H_
