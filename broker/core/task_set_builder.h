// Writes new tasks into a record, with their options resolved.
#ifndef TENURE_BROKER_CORE_TASK_SET_BUILDER_H_
#define TENURE_BROKER_CORE_TASK_SET_BUILDER_H_

#include <span>

#include "broker/core/group.h"
#include "broker/core/task_id.h"
#include "tenure/stored/v1/records.pb.h"
#include "tenure/v1/task.pb.h"

namespace tenure::broker {

struct Birth {
  TaskId id;
  // Names its inputs by valid IDs.
  const v1::NewTask* form;
  uint32_t payload_bytes;
  Group* group;
  bool tethered = false;
  // Of its earlier lives.
  uint32_t attempts = 0;
};

// The tasks are of one incarnation, in rising order.
void BuildTaskSet(std::span<const Birth> births, WallTime now, stored::TaskSet& set);

// Sets what `options` leaves unset.
void ApplyDefaults(const v1::TaskOptions& defaults, v1::TaskOptions& options);

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_TASK_SET_BUILDER_H_
