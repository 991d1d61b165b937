// A node of the tree of groups: one with a name, or the unnamed one of an attempt's children.
#ifndef TENURE_BROKER_CORE_GROUP_H_
#define TENURE_BROKER_CORE_GROUP_H_

#include <absl/container/btree_set.h>

#include <string>

#include "broker/core/task_id.h"
#include "broker/core/types.h"
#include "tenure/stored/v1/rows.pb.h"
#include "tenure/v1/group.pb.h"

namespace tenure::broker {

struct Group {
  bool named() const { return !row.name().empty(); }
  bool cancelled() const { return row.cancel_reason() != v1::END_REASON_UNSPECIFIED; }
  bool complete() const { return row.completed_at() != 0; }
  WallTime deadline() const { return FromStored(row.deadline(), kNever); }

  // Itself if it has a name. Null if none above it has.
  const Group* NearestNamed() const;
  bool IsWithin(const Group& ancestor) const;
  v1::Group Describe() const;

  GroupNumber number{};
  stored::Group row;

  // Derived from the rows and the tasks.
  Group* parent = nullptr;
  uint32_t depth = 1;
  absl::btree_set<GroupNumber> children;
  uint64_t incomplete_children = 0;
  // Its own tasks that haven't ended.
  absl::btree_set<TaskNumber> unfinished;
  // Of all the tasks below it.
  v1::GroupCounts counts;

  // For GroupTree: who points to it, whether its time is up, and what the open commit holds of it.
  uint32_t users = 0;
  bool expired = false;
  bool unsaved = false;
  bool changed = false;
  stored::Members joined;
  stored::Members ended;
};

// Adds a task to a list of runs.
void AppendToRuns(TaskId task, google::protobuf::RepeatedPtrField<stored::TaskRun>& runs);

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_GROUP_H_
