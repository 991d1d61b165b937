// What the core hands over to be stored in one commit.
#ifndef TENURE_BROKER_CORE_CHANGES_H_
#define TENURE_BROKER_CORE_CHANGES_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "broker/core/task_id.h"
#include "proto/arena_message.h"
#include "tenure/stored/v1/rows.pb.h"

namespace tenure::broker {

struct Changes {
  struct NewTask {
    TaskNumber number;
    WallTime submitted_at;
    // In one of `requests`. Whoever stores it may take its payload.
    v1::NewTask* task;
  };

  // A result or error that is too large to lie in its record.
  struct LargeOutput {
    TaskNumber task;
    uint32_t attempt;
    std::string bytes;
  };

  struct KeyChange {
    std::string scoped_key;
    std::optional<TaskId> holder;
  };

  bool empty() const { return log->records().empty() && keys.empty(); }

  std::shared_ptr<stored::Records> log = NewArenaMessage<stored::Records>();

  // Written once beside the records, and never needed for replay.
  std::vector<NewTask> new_tasks;  // In rising order.
  std::vector<std::shared_ptr<v1::SubmitBatchesRequest>> requests;
  std::vector<LargeOutput> large_outputs;
  std::vector<KeyChange> keys;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_CHANGES_H_
