// What the core hands over to be stored in one commit.
#ifndef TENURE_BROKER_CORE_CHANGES_H_
#define TENURE_BROKER_CORE_CHANGES_H_

#include <map>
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
    // In one of `messages`. Whoever stores it may take its payload.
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

  struct GroupChange {
    GroupNumber number;
    // A serialized stored::Group. Empty if the group is forgotten.
    std::optional<std::string> row;
    // If so, whether it leaves lists to sweep.
    bool had_lists = false;
    // What its lists gain, each with the list's new length.
    std::pair<uint64_t, stored::Members> joined;
    std::pair<uint64_t, stored::Members> ended;
  };

  bool empty() const {
    return log->records().empty() && keys.empty() && groups.empty() && settings.empty();
  }

  std::shared_ptr<stored::Records> log = NewArenaMessage<stored::Records>();

  // Written once beside the records, and never needed for replay.
  std::vector<NewTask> new_tasks;  // In rising order.
  size_t payload_bytes = 0;
  std::vector<std::shared_ptr<const void>> messages;
  std::vector<LargeOutput> large_outputs;
  std::vector<KeyChange> keys;
  // By mailbox. An empty state is deleted.
  std::vector<std::pair<std::string, std::string>> mailbox_states;

  // These change seldom, or once for many tasks, so each change rewrites the whole row.
  std::vector<GroupChange> groups;
  // By key, a serialized stored::Setting, or nothing if it is deleted.
  std::map<std::string, std::optional<std::string>> settings;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_CHANGES_H_
