#include "broker/core/dependencies.h"

namespace tenure::broker {

void Dependencies::Add(TaskRef task) {
  uint32_t count = 0;
  for (const TaskId id : tasks_.InputsOf(task)) {
    const TaskRef input = tasks_.Find(id);
    const bool waits = task->state == v1::TASK_STATE_WAITING && input && !input->ended();
    if (edges_.try_emplace({id.number, task.number}, waits).second && waits) ++count;
  }
  if (count > 0) waits_.Add(task.number, count);
}

void Dependencies::Remove(TaskRef task) {
  if (!task->has_inputs) return;
  for (const TaskId id : tasks_.InputsOf(task)) edges_.erase({id.number, task.number});
  if (IsWaiting(task)) waits_.Erase(task.number);
}

std::vector<TaskNumber> Dependencies::InputEnded(TaskNumber input) {
  std::vector<TaskNumber> dependents;
  if (waits_.size() == 0) return dependents;
  for (auto edge = edges_.lower_bound({input, {}});
       edge != edges_.end() && edge->first < std::pair(input, kNobody); ++edge) {
    if (std::exchange(edge->second, 0) == 0) continue;
    const TaskNumber dependent = dependents.emplace_back(edge->first.second);
    if (--*waits_.Find(dependent) == 0) waits_.Erase(dependent);
  }
  return dependents;
}

std::vector<TaskNumber> Dependencies::DependentsOf(TaskNumber input) const {
  std::vector<TaskNumber> dependents;
  for (auto edge = edges_.lower_bound({input, {}});
       edge != edges_.end() && edge->first < std::pair(input, kNobody); ++edge) {
    dependents.push_back(edge->first.second);
  }
  return dependents;
}

void Dependencies::Release(TaskNumber input) {
  const auto edge = edges_.find({input, kNobody});
  if (--edge->second == 0) edges_.erase(edge);
}

std::bitset<kTasksPerPage> Dependencies::RetainedIn(PageNumber page) const {
  std::bitset<kTasksPerPage> slots;
  for (auto edge = edges_.lower_bound({TaskAt(page), {}});
       edge != edges_.end() && PageOf(edge->first.first) == page;
       edge = edges_.upper_bound({edge->first.first, kNobody})) {
    slots.set(SlotOf(edge->first.first));
  }
  return slots;
}

}  // namespace tenure::broker
