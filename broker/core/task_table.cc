#include "broker/core/task_table.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>

namespace tenure::broker {
namespace {

constexpr size_t kTaskMemoryBytes = sizeof(Task) + 40;
constexpr size_t kPageMemoryBytes = 192;
constexpr size_t kKeyMemoryBytes = 80;

Task TaskFromEntry(const stored::Entry& entry, TaskNumber number, PolicyId policy) {
  const bool ended = entry.state() != v1::TASK_STATE_UNSPECIFIED;
  return {.changes_at = FromStored(ended ? entry.ended_at() : entry.ready_at()),
          .deadline = FromStored(entry.deadline(), kNever),
          .start_by = FromStored(entry.start_by(), kNever),
          .policy = policy,
          .payload_bytes = entry.payload_bytes(),
          .priority = entry.priority(),
          .attempts = entry.attempts(),
          .failures = static_cast<uint16_t>(entry.failures()),
          .lost_leases = static_cast<uint8_t>(entry.lost_leases()),
          .slot = static_cast<uint8_t>(SlotOf(number)),
          .state = ended ? entry.state() : v1::TASK_STATE_WAITING,
          .reason = entry.reason(),
          .tethered = entry.tethered(),
          .has_key = !entry.idempotency_key().empty()};
}

}  // namespace

const TaskTable::Page* TaskTable::FindPage(PageNumber number) const {
  const auto page = pages_.find(number);
  return page == pages_.end() ? nullptr : &page->second;
}

TaskRef TaskTable::Find(TaskNumber number) {
  Page* page = FindPage(PageOf(number));
  if (page == nullptr || page->tasks.empty()) return {};
  std::vector<Task>& tasks = page->tasks;
  const uint32_t slot = SlotOf(number);
  // Most pages have no gaps.
  size_t place = slot - tasks.front().slot;
  if (place >= tasks.size() || tasks[place].slot != slot) {
    const auto before = [slot](const Task& task) { return task.slot < slot; };
    place = std::partition_point(tasks.begin(), tasks.end(), before) - tasks.begin();
    if (place == tasks.size() || tasks[place].slot != slot) return {};
  }
  return tasks[place].retired ? TaskRef{} : TaskRef{number, &tasks[place]};
}

TaskRef TaskTable::Find(TaskId id) {
  const TaskRef task = Find(id.number);
  return task && IdOf(id.number) == id ? task : TaskRef{};
}

TaskId TaskTable::IdOf(TaskNumber number) const {
  return {FindPage(PageOf(number))->incarnation, number};
}

void TaskTable::ForEach(absl::FunctionRef<void(TaskRef)> visit) {
  std::vector<PageNumber> numbers;
  numbers.reserve(pages_.size());
  for (const auto& [number, page] : pages_) numbers.push_back(number);
  std::sort(numbers.begin(), numbers.end());
  for (const PageNumber number : numbers) {
    for (Task& task : FindPage(number)->tasks) {
      if (!task.retired) visit({TaskAt(number, task.slot), &task});
    }
  }
}

void TaskTable::Add(const stored::TaskSet& set, absl::FunctionRef<bool(TaskNumber)> wanted) {
  absl::InlinedVector<PolicyId, 4> policies;
  for (const stored::Policy& policy : set.policies()) policies.push_back(policies_.Acquire(policy));
  for (const stored::Entry& entry : set.entries()) {
    const TaskNumber number{set.base_task() + entry.offset()};
    if (!wanted(number)) continue;
    Page& page = pages_[PageOf(number)];
    page.incarnation = Incarnation{set.incarnation()};
    page.tasks.push_back(TaskFromEntry(entry, number, policies[entry.policy()]));
    policies_.AddUser(page.tasks.back().policy);
    ++page.live_tasks;
    ++size_;
    if (page.tasks.back().has_key) {
      keys_[number] = entry.idempotency_key();
      key_bytes_ += kKeyMemoryBytes + entry.idempotency_key().size();
    }
  }
  for (const PolicyId policy : policies) policies_.Release(policy);
}

void TaskTable::AppendHistory(TaskNumber number, std::string_view worker,
                              stored::History& history) {
  Page& page = *FindPage(PageOf(number));
  UnsavedHistory& unsaved = page.history;
  stored::HistoryEntry& entry = *history.mutable_entries(0);
  entry.set_slot(SlotOf(number));
  if (!worker.empty() && worker != unsaved.last_worker) {
    unsaved.last_worker = worker;
    entry.set_worker(unsaved.last_worker);
  }
  if (entry.retained_bytes() > 0) {
    unsaved.retained_bytes += entry.retained_bytes();
    unsaved.last_end = std::max(unsaved.last_end, FromStored(entry.ended_at()));
  }
  history.set_incarnation(unsaved.bytes.empty() ? Raw(page.incarnation) : 0);
  history.AppendToString(&unsaved.bytes);
}

void TaskTable::Retire(TaskRef task) {
  task->retired = true;
  policies_.Release(task->policy);
  if (task->has_key) key_bytes_ -= kKeyMemoryBytes + keys_.extract(task.number).mapped().size();
  --size_;
  const PageNumber page = PageOf(task.number);
  if (--FindPage(page)->live_tasks == 0) emptied_.push_back(page);
}

std::string_view TaskTable::UnsavedHistoryOf(PageNumber page) const {
  const Page* found = FindPage(page);
  return found == nullptr ? std::string_view() : found->history.bytes;
}

void TaskTable::Describe(TaskRef task, stored::Entry& entry) const {
  entry.set_offset(task->slot);
  entry.set_payload_bytes(task->payload_bytes);
  entry.set_priority(task->priority);
  entry.set_deadline(ToStored(task->deadline));
  entry.set_start_by(ToStored(task->start_by));
  if (task->has_key) entry.set_idempotency_key(KeyOf(task));
  entry.set_tethered(task->tethered);
  entry.set_attempts(task->attempts);
  entry.set_failures(task->failures);
  entry.set_lost_leases(task->lost_leases);
  if (task->ended()) {
    entry.set_state(task->state);
    entry.set_reason(task->reason);
    entry.set_ended_at(ToStored(task->changes_at));
  } else {
    entry.set_ready_at(ToStored(task->changes_at));
  }
}

UnsavedHistory TaskTable::Checkpoint(PageNumber number, stored::TaskSet& set) {
  Page& page = *FindPage(number);
  UnsavedHistory history = std::exchange(page.history, {});
  if (page.live_tasks == 0) {
    pages_.erase(number);
    return history;
  }
  std::erase_if(page.tasks, [](const Task& task) { return task.retired; });
  page.tasks.shrink_to_fit();

  set.set_incarnation(Raw(page.incarnation));
  set.set_base_task(Raw(TaskAt(number)));
  absl::flat_hash_map<PolicyId, uint32_t> places;
  for (Task& task : page.tasks) {
    const auto [place, is_new] = places.try_emplace(task.policy, set.policies_size());
    if (is_new) *set.add_policies() = PolicyOf(task);
    stored::Entry& entry = *set.add_entries();
    entry.set_policy(place->second);
    Describe({TaskAt(number, task.slot), &task}, entry);
  }
  return history;
}

size_t TaskTable::MemoryBytes() const {
  return size_ * kTaskMemoryBytes + pages_.size() * kPageMemoryBytes + key_bytes_ +
         policies_.MemoryBytes();
}

}  // namespace tenure::broker
