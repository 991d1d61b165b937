// What creating tasks needs from disk. The runtime reads it first, off the loop's thread.
#ifndef TENURE_BROKER_CORE_PREREADS_H_
#define TENURE_BROKER_CORE_PREREADS_H_

#include <absl/container/flat_hash_map.h>

#include <string>
#include <vector>

#include "broker/core/recent_keys.h"
#include "broker/core/task_id.h"
#include "tenure/v1/task.pb.h"

namespace tenure::broker {

using NewTasks = google::protobuf::RepeatedPtrField<v1::NewTask>;

struct Prereads {
  // From a read that RecentKeys still covers.
  KeyHolders key_holders;
  // The final states of inputs that had left memory, and are retained meanwhile. Unspecified for
  // one that is gone.
  absl::flat_hash_map<TaskId, v1::TaskState> inputs;
};

inline void AddScopedKeys(const NewTasks& batch, std::vector<std::string>& keys) {
  for (const v1::NewTask& task : batch) {
    if (task.idempotency_key().empty()) continue;
    keys.push_back(ScopedKey(task.queue(), task.idempotency_key()));
  }
}

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_PREREADS_H_
