#include "broker/core/dependencies.h"

namespace tenure::broker {

void Dependencies::Add(TaskRef task) {
  for (const TaskId id : tasks_.InputsOf(task)) {
    const TaskRef input = tasks_.Find(id);
    const bool waits = task->state == v1::TASK_STATE_WAITING && input && !input->ended();
    if (edges_.try_emplace({id.number, task.number}, waits).second && waits) ++waits_[task.number];
  }
}

void Dependencies::Remove(TaskRef task) {
  if (!task->has_inputs) return;
  for (const TaskId id : tasks_.InputsOf(task)) edges_.erase({id.number, task.number});
  waits_.erase(task.number);
}

std::vector<TaskNumber> Dependencies::InputEnded(TaskNumber input) {
  std::vector<TaskNumber> dependents;
  if (waits_.empty()) return dependents;
  for (auto edge = edges_.lower_bound({input, {}});
       edge != edges_.end() && edge->first < std::pair(input, kNobody); ++edge) {
    if (std::exchange(edge->second, 0) == 0) continue;
    const auto waits = waits_.find(edge->first.second);
    dependents.push_back(waits->first);
    if (--waits->second == 0) waits_.erase(waits);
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
