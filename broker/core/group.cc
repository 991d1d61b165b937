#include "broker/core/group.h"

namespace tenure::broker {

const Group* Group::NearestNamed() const {
  const Group* group = this;
  while (group != nullptr && !group->named()) group = group->parent;
  return group;
}

bool Group::IsWithin(const Group& ancestor) const {
  const Group* group = this;
  while (group != nullptr && group != &ancestor) group = group->parent;
  return group != nullptr;
}

v1::Group Group::Describe() const {
  v1::Group shown;
  shown.set_name(row.name());
  shown.set_id(FormatTaskId({Incarnation{row.incarnation()}, TaskNumber{Raw(number)}}));
  if (const Group* around = parent == nullptr ? nullptr : parent->NearestNamed()) {
    shown.set_parent(around->row.name());
  }
  shown.set_sealed(row.sealed());
  shown.set_complete(complete());
  shown.set_cancel_reason(row.cancel_reason());
  *shown.mutable_counts() = counts;
  ToProto(FromStored(row.created_at()), shown.mutable_create_time());
  if (deadline() != kNever) ToProto(deadline(), shown.mutable_deadline());
  if (complete()) ToProto(FromStored(row.completed_at()), shown.mutable_complete_time());
  return shown;
}

void AppendToRuns(TaskId task, google::protobuf::RepeatedPtrField<stored::TaskRun>& runs) {
  stored::TaskRun* run = runs.empty() ? nullptr : &*runs.rbegin();
  if (run == nullptr || run->incarnation() != Raw(task.incarnation) ||
      run->first_task() + run->count() != Raw(task.number)) {
    run = runs.Add();
    run->set_incarnation(Raw(task.incarnation));
    run->set_first_task(Raw(task.number));
  }
  run->set_count(run->count() + 1);
}

}  // namespace tenure::broker
