#include "broker/core/task_maker.h"

#include <algorithm>

#include "proto/limits.h"
#include "proto/status_macros.h"
#include "proto/validation.h"

namespace tenure::broker {

TaskMaker::TaskMaker(State& state, QueueTable& queues, LimitTable& limits, GroupTree& groups,
                     Lifecycle& lifecycle)
    : state_(state), queues_(queues), limits_(limits), groups_(groups), lifecycle_(lifecycle) {
  // A page has one incarnation, so each load starts a new page.
  state_.next_task = TaskAt(PageOf(Next(state_.next_task, kTasksPerPage - 1)));
}

std::optional<v1::TaskState> TaskMaker::StateOf(TaskId id, const Prereads& prereads) const {
  if (const TaskRef task = state_.tasks.FindEvenRetired(id)) return task->state;
  if (!births_.empty() && id.incarnation == state_.incarnation &&
      id.number >= births_.front().id.number && id.number < state_.next_task) {
    return v1::TASK_STATE_WAITING;
  }
  const auto read = prereads.inputs.find(id);
  return read == prereads.inputs.end() ? std::nullopt : std::optional(read->second);
}

std::optional<TaskId> TaskMaker::KeyHolderOf(const v1::NewTask& task,
                                             const Prereads& prereads) const {
  if (task.idempotency_key().empty()) return std::nullopt;
  return state_.recent_keys.HolderOf(ScopedKey(task.queue(), task.idempotency_key()),
                                     prereads.key_holders);
}

void TaskMaker::FindMissingInputs(const NewTasks& batch, const Prereads& prereads,
                                  std::vector<TaskId>& missing) const {
  for (const v1::NewTask& task : batch) {
    for (const v1::Input& input : task.after()) {
      const std::optional<TaskId> id =
          input.has_task_id() ? ParseTaskId(input.task_id())
                              : KeyHolderOf(batch[static_cast<int>(input.batch_index())], prereads);
      if (id && !StateOf(*id, prereads)) missing.push_back(*id);
    }
  }
}

absl::Status TaskMaker::Check(NewTasks& batch, const Origin& origin, const Prereads& prereads) {
  for (const v1::NewTask& task : batch) EndDoomedHolder(task, prereads);
  for (v1::NewTask& task : batch) {
    if (!KeyHolderOf(task, prereads)) TENURE_RETURN_IF_ERROR(CheckTask(task, origin, prereads));
  }
  return absl::OkStatus();
}

// A holder whose group has been cancelled frees its key here, ahead of the reaper.
void TaskMaker::EndDoomedHolder(const v1::NewTask& task, const Prereads& prereads) {
  const std::optional<TaskId> id = KeyHolderOf(task, prereads);
  const TaskRef holder = id ? state_.tasks.Find(*id) : TaskRef{};
  if (!holder || lifecycle_.DoomOf(holder) == v1::END_REASON_UNSPECIFIED) return;
  Flush(prereads);
  lifecycle_.EndIfDoomed(state_.tasks.Find(*id));
}

absl::Status TaskMaker::CheckTask(v1::NewTask& task, const Origin& origin,
                                  const Prereads& prereads) {
  for (const v1::LimitUse& use : task.options().limits())
    TENURE_RETURN_IF_ERROR(limits_.CheckUse(use));
  const Queue* queue = queues_.configured() == 0 ? nullptr : queues_.Find(task.queue());
  if (queue != nullptr && queue->settings.has_defaults()) {
    ApplyDefaults(queue->settings.defaults(), *task.mutable_options());
    TENURE_RETURN_IF_ERROR(ValidateCount("limits, with the queue's,", task.options().limits_size(),
                                         kMaxLimitsPerTask));
  }
  if (origin.time_left && (!task.options().has_deadline() ||
                           ToDuration(task.options().deadline()) > *origin.time_left)) {
    ToProto(*origin.time_left, task.mutable_options()->mutable_deadline());
  }
  const bool inherits = origin.group != nullptr && origin.group->row.name() == task.group();
  if (!task.group().empty() && !inherits) {
    TENURE_RETURN_IF_ERROR(groups_.FindOpen(task.group(), origin.scope).status());
  }
  for (const v1::Input& input : task.after()) {
    if (!input.has_task_id()) continue;
    const std::optional<TaskId> id = ParseTaskId(input.task_id());
    if (!id || StateOf(*id, prereads) == v1::TASK_STATE_UNSPECIFIED)
      return NoSuchTask(input.task_id());
  }
  return absl::OkStatus();
}

const std::vector<TaskMaker::Made>& TaskMaker::Add(NewTasks& batch, const Origin& origin,
                                                   const Prereads& prereads) {
  made_.clear();
  for (v1::NewTask& task : batch) {
    if (const std::optional<TaskId> holder = KeyHolderOf(task, prereads)) {
      made_.push_back({*holder, false});
      continue;
    }
    const TaskId id{state_.incarnation, std::exchange(state_.next_task, Next(state_.next_task))};
    if (!task.idempotency_key().empty()) {
      state_.SetKey(ScopedKey(task.queue(), task.idempotency_key()), id);
    }
    for (v1::Input& input : *task.mutable_after()) {
      if (input.has_batch_index()) input.set_task_id(FormatTaskId(made_[input.batch_index()].id));
    }
    Group* group = task.group().empty() ? origin.group : groups_.Find(task.group());
    if (group != nullptr && group->named() && task.group().empty())
      task.set_group(group->row.name());
    births_.push_back(
        {id, &task, static_cast<uint32_t>(task.payload().size()), group, origin.tethered});
    state_.changes().new_tasks.push_back({id.number, state_.now.wall, &task});
    state_.changes().payload_bytes += task.payload().size();
    made_.push_back({id, true});
  }
  return made_;
}

void TaskMaker::Flush(const Prereads& prereads) {
  if (births_.empty()) return;
  for (const Birth& birth : births_) {
    if (birth.group != nullptr) groups_.TaskJoined(*birth.group, birth.id);
  }
  Create(births_, /*redriven=*/false, prereads);
  births_.clear();
}

void TaskMaker::Create(std::span<const Birth> births, bool redriven, const Prereads& prereads) {
  stored::TaskSet& set = *state_
                              .Record([&](stored::Record& record) {
                                record.mutable_added()->set_redriven(redriven);
                                BuildTaskSet(births, state_.now.wall, *record.mutable_added());
                              })
                              .mutable_added();
  std::vector<TaskRef> waiting;
  for (int i = 0; i < set.entries_size(); ++i) {
    const TaskRef task = state_.tasks.Find(births[i].id.number);
    lifecycle_.Enter(task);
    const bool first_of_policy = static_cast<int>(set.entries(i).policy()) == set.labels_size();
    if (first_of_policy) set.add_labels(lifecycle_.LabelOf(task));
    if (task->state == v1::TASK_STATE_WAITING) waiting.push_back(task);
  }
  for (const TaskRef task : waiting) Begin(task, prereads);
}

void TaskMaker::Begin(TaskRef task, const Prereads& prereads) {
  for (const TaskId input : state_.tasks.InputsOf(task)) {
    const v1::TaskState state = StateOf(input, prereads).value_or(v1::TASK_STATE_UNSPECIFIED);
    if (state == v1::TASK_STATE_UNSPECIFIED || state > v1::TASK_STATE_SUCCEEDED) {
      lifecycle_.FailForInput(task, input, FateOf(state));
    }
  }
  lifecycle_.Promote(task);
}

Group* TaskMaker::GroupToRejoin(const DeadLetter& letter) {
  for (const GroupNumber number : letter.groups) {
    Group* const group = groups_.Find(number);
    const Group* above = group;
    while (above != nullptr && !above->cancelled() && above->deadline() > state_.now.wall)
      above = above->parent;
    if (group != nullptr && above == nullptr) return group;
  }
  return nullptr;
}

void TaskMaker::Redrive(const std::vector<DeadLetter>& letters, const Prereads& prereads) {
  std::vector<Birth> births;
  for (const DeadLetter& letter : letters) {
    if (!births.empty() && PageOf(births.front().id.number) != PageOf(letter.id.number)) {
      Create(std::exchange(births, {}), /*redriven=*/true, prereads);
    }
    Group* group = GroupToRejoin(letter);
    if (group != nullptr) groups_.TaskRedriven(*group);
    births.push_back(
        {letter.id, &letter.form, letter.payload_bytes, group, false, letter.attempts});
  }
  if (!births.empty()) Create(births, /*redriven=*/true, prereads);
}

}  // namespace tenure::broker
