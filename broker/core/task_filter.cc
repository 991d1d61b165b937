#include "broker/core/task_filter.h"

#include <algorithm>

namespace tenure::broker {
namespace {

constexpr size_t kMaxPagesSearched = 1024;
constexpr size_t kMaxUnsavedPages = 64;

bool IdBefore(const TaskId& a, const TaskId& b) {
  return std::pair(a.number, a.incarnation) < std::pair(b.number, b.incarnation);
}

}  // namespace

absl::StatusOr<TaskFilter> TaskFilter::From(const v1::TaskFilter& given, const State& state,
                                            GroupTree& groups) {
  TaskFilter filter{.end = state.next_task, .queue = given.queue(), .reason = given.reason()};
  if (given.states().empty()) filter.states.set();
  for (const int wanted : given.states()) filter.states.set(wanted);
  if (!given.group().empty()) {
    const Group* group = groups.Find(given.group());
    if (group == nullptr) return NoSuchGroup(given.group());
    filter.groups = groups.Subtree(*group);
    filter.begin = TaskNumber{group->row.first_task()};
  }
  if (!given.task_ids().empty()) {
    std::vector<TaskId>& ids = filter.ids.emplace();
    for (const std::string& text : given.task_ids()) {
      if (const std::optional<TaskId> id = ParseTaskId(text)) ids.push_back(*id);
    }
    std::sort(ids.begin(), ids.end(), IdBefore);
    filter.begin = ids.empty() ? filter.end : std::max(filter.begin, ids.front().number);
    if (!ids.empty()) filter.end = std::min(filter.end, Next(ids.back().number));
  }
  return filter;
}

bool TaskFilter::MatchesButQueue(const Facts& facts) const {
  return states[facts.state] && (reason == v1::END_REASON_UNSPECIFIED || reason == facts.reason) &&
         (!groups || groups->contains(facts.group)) &&
         (!ids || std::binary_search(ids->begin(), ids->end(), facts.id, IdBefore));
}

std::vector<TaskId>::const_iterator TaskFilter::FirstIdFrom(PageNumber page) const {
  return std::lower_bound(ids.value().begin(), ids->end(), TaskId{{}, TaskAt(page)}, IdBefore);
}

bool MatchesInMemory(const State& state, const TaskFilter& filter, TaskRef task) {
  if (!filter.states[task->state] || task.number >= filter.end) return false;
  const stored::Policy& policy = state.tasks.PolicyOf(*task);
  return filter.Matches({state.tasks.IdOf(task.number), policy.queue(), task->state, task->reason,
                         GroupNumber{policy.listed_group()}});
}

MemoryMatches SearchMemory(State& state, const TaskFilter& filter, TaskNumber begin, size_t most) {
  TaskTable& tasks = state.tasks;
  MemoryMatches found{.end = filter.end};
  size_t searched = 0;
  for (auto page = tasks.pages().lower_bound(PageOf(begin));
       page != tasks.pages().end() && TaskAt(*page) < found.end; ++page) {
    if (++searched > kMaxPagesSearched || found.unsaved_pages.size() == kMaxUnsavedPages) {
      found.end = TaskAt(*page);
      break;
    }
    if (tasks.UnsavedHistoryOf(*page) != nullptr) found.unsaved_pages.push_back(*page);
    tasks.ForEachIn(*page, [&](TaskRef task) {
      if (task.number < begin || task.number >= found.end || !MatchesInMemory(state, filter, task))
        return;
      found.tasks.push_back(task.number);
      if (found.tasks.size() == most) found.end = Next(task.number);
    });
  }
  return found;
}

}  // namespace tenure::broker
