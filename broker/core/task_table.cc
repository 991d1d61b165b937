#include "broker/core/task_table.h"

#include <algorithm>

namespace tenure::broker {
namespace {

constexpr size_t kTaskMemoryBytes = sizeof(Task) + 40;
constexpr size_t kPageMemoryBytes = 128;
constexpr size_t kKeyMemoryBytes = 80;
constexpr size_t kInputMemoryBytes = 96;

Task TaskFromEntry(const stored::Entry& entry, TaskNumber number, PolicyId policy) {
  const v1::TaskState state =
      entry.state() == v1::TASK_STATE_UNSPECIFIED ? v1::TASK_STATE_READY : entry.state();
  return {.changes_at = FromStored(IsFinal(state) ? entry.ended_at() : entry.ready_at()),
          .deadline = FromStored(entry.deadline(), kNever),
          .start_by = FromStored(entry.start_by(), kNever),
          .policy = policy,
          .payload_bytes = entry.payload_bytes(),
          .priority = entry.priority(),
          .attempts = entry.attempts(),
          .failures = static_cast<uint16_t>(entry.failures()),
          .lost_leases = static_cast<uint8_t>(entry.lost_leases()),
          .slot = static_cast<uint8_t>(SlotOf(number)),
          .state = state,
          .reason = entry.reason(),
          .tethered = entry.tethered(),
          .has_key = !entry.idempotency_key().empty(),
          .has_inputs = !entry.inputs().empty()};
}

// The place of the first task with that slot or a later one.
size_t PlaceOfSlot(const std::vector<Task>& tasks, uint32_t slot) {
  if (tasks.empty() || tasks.back().slot < slot) return tasks.size();
  // Most pages have no gaps.
  const size_t guess = slot - tasks.front().slot;
  if (guess < tasks.size() && tasks[guess].slot == slot) return guess;
  const auto before = [slot](const Task& task) { return task.slot < slot; };
  return std::partition_point(tasks.begin(), tasks.end(), before) - tasks.begin();
}

}  // namespace

const TaskTable::Page* TaskTable::FindPage(PageNumber number) const {
  if (last_found_.second == nullptr || last_found_.first != number) {
    const auto page = pages_.find(number);
    last_found_ = {number, page == pages_.end() ? nullptr : &page->second};
  }
  return last_found_.second;
}

TaskRef TaskTable::Locate(TaskNumber number) {
  Page* page = FindPage(PageOf(number));
  if (page == nullptr) return {};
  const size_t place = PlaceOfSlot(page->tasks, SlotOf(number));
  if (place == page->tasks.size() || page->tasks[place].slot != SlotOf(number)) return {};
  return {number, &page->tasks[place]};
}

TaskRef TaskTable::Find(TaskNumber number) {
  const TaskRef task = Locate(number);
  return task && !task->retired ? task : TaskRef{};
}

TaskRef TaskTable::Find(TaskId id) {
  const TaskRef task = FindEvenRetired(id);
  return task && !task->retired ? task : TaskRef{};
}

TaskRef TaskTable::FindEvenRetired(TaskId id) {
  const TaskRef task = Locate(id.number);
  return task && IdOf(id.number) == id ? task : TaskRef{};
}

TaskId TaskTable::IdOf(TaskNumber number) const {
  return {FindPage(PageOf(number))->incarnation, number};
}

std::span<const TaskId> TaskTable::InputsOf(TaskRef task) const {
  if (!task->has_inputs) return {};
  return *inputs_.Find(task.number);
}

void TaskTable::ForEachIn(PageNumber page, absl::FunctionRef<void(TaskRef)> visit) {
  for (Task& task : FindPage(page)->tasks) {
    if (!task.retired) visit({TaskAt(page, task.slot), &task});
  }
}

bool TaskTable::Add(const stored::TaskSet& set, absl::FunctionRef<bool(TaskNumber)> wanted) {
  absl::InlinedVector<PolicyId, 4> policies;
  for (const std::string& bytes : set.policies()) {
    const std::optional<PolicyId> policy = policies_.Acquire(bytes);
    if (!policy) return false;
    policies.push_back(*policy);
  }
  for (const stored::Entry& entry : set.entries()) {
    const TaskNumber number{set.base_task() + entry.offset()};
    if (entry.policy() >= policies.size() ||
        entry.inputs_size() != entry.input_incarnations_size()) {
      return false;
    }
    if (!wanted(number)) continue;
    Page* page = FindPage(PageOf(number));
    if (page == nullptr) {
      page = &pages_[PageOf(number)];
      page->incarnation = Incarnation{set.incarnation()};
      page->tasks.reserve(std::min<size_t>(set.entries_size(), kTasksPerPage));
      page_numbers_.insert(PageOf(number));
    }
    const TaskRef task =
        Insert(*page, number, TaskFromEntry(entry, number, policies[entry.policy()]));
    KeepExtras(task, entry);
    if (set.redriven()) {
      stored::History history;
      history.add_entries()->set_redriven(true);
      AppendHistory(task, {}, history);
    }
  }
  for (const PolicyId policy : policies) policies_.Release(policy);
  return true;
}

TaskRef TaskTable::Insert(Page& page, TaskNumber number, const Task& task) {
  policies_.AddUser(task.policy);
  ++page.live_tasks;
  ++size_;
  const auto place =
      page.tasks.begin() + static_cast<ptrdiff_t>(PlaceOfSlot(page.tasks, task.slot));
  if (place == page.tasks.end() || place->slot != task.slot) {
    return {number, &*page.tasks.insert(place, task)};
  }
  Free({number, &*place});  // It is redriven soon after it retired.
  *place = task;
  return {number, &*place};
}

void TaskTable::KeepExtras(TaskRef task, const stored::Entry& entry) {
  if (task->has_key) {
    keys_.Add(task.number, entry.idempotency_key());
    extra_bytes_ += kKeyMemoryBytes + entry.idempotency_key().size();
  }
  if (!task->has_inputs) return;
  absl::InlinedVector<TaskId, 1> inputs;
  for (int i = 0; i < entry.inputs_size(); ++i) {
    inputs.push_back({Incarnation{entry.input_incarnations(i)}, TaskNumber{entry.inputs(i)}});
  }
  extra_bytes_ += kInputMemoryBytes * inputs.size();
  inputs_.Add(task.number, std::move(inputs));
}

void TaskTable::Free(TaskRef task) {
  policies_.Release(task->policy);
  if (task->has_key) {
    extra_bytes_ -= kKeyMemoryBytes + KeyOf(task).size();
    keys_.Erase(task.number);
  }
  if (task->has_inputs) {
    extra_bytes_ -= kInputMemoryBytes * InputsOf(task).size();
    inputs_.Erase(task.number);
  }
}

void TaskTable::AppendHistory(TaskRef task, std::string_view worker, stored::History& history) {
  Page& page = *FindPage(PageOf(task.number));
  if (page.history == nullptr) page.history = std::make_unique<UnsavedHistory>();
  UnsavedHistory& unsaved = *page.history;
  stored::HistoryEntry& entry = *history.mutable_entries(0);
  entry.set_slot(task->slot);
  if (!worker.empty() && worker != unsaved.last_worker) {
    unsaved.last_worker = worker;
    entry.set_worker(unsaved.last_worker);
  }
  const stored::Policy& policy = PolicyOf(*task);
  if (entry.redriven()) --unsaved.redriven[policy.queue()][v1::TASK_STATE_FAILED];
  if (IsFinal(entry.state())) {
    ++unsaved.ended[policy.queue()][entry.state()];
    entry.set_group(policy.listed_group());
    if (policy.group() != entry.group()) entry.set_scope(policy.group());
    if (entry.group() != 0) unsaved.groups.insert(entry.group());
    unsaved.retained_bytes += entry.retained_bytes();
    unsaved.last_end = std::max(unsaved.last_end, FromStored(entry.ended_at()));
  }
  history.set_incarnation(unsaved.bytes.empty() ? Raw(page.incarnation) : 0);
  history.AppendToString(&unsaved.bytes);
}

void TaskTable::Retire(TaskRef task) {
  task->retired = true;
  --size_;
  const PageNumber page = PageOf(task.number);
  if (--FindPage(page)->live_tasks == 0) emptied_.push_back(page);
}

const UnsavedHistory* TaskTable::UnsavedHistoryOf(PageNumber page) const {
  const Page* found = FindPage(page);
  return found == nullptr ? nullptr : found->history.get();
}

void TaskTable::Describe(TaskRef task, stored::Entry& entry) const {
  entry.set_offset(task->slot);
  entry.set_payload_bytes(task->payload_bytes);
  entry.set_priority(task->priority);
  entry.set_deadline(ToStored(task->deadline));
  entry.set_start_by(ToStored(task->start_by));
  if (task->has_key) entry.set_idempotency_key(KeyOf(task));
  for (const TaskId input : InputsOf(task)) {
    entry.add_inputs(Raw(input.number));
    entry.add_input_incarnations(Raw(input.incarnation));
  }
  entry.set_tethered(task->tethered);
  entry.set_attempts(task->attempts);
  entry.set_failures(task->failures);
  entry.set_lost_leases(task->lost_leases);
  if (task->ended()) {
    entry.set_state(task->state);
    entry.set_reason(task->reason);
    entry.set_ended_at(ToStored(task->changes_at));
  } else if (task->state == v1::TASK_STATE_WAITING) {
    entry.set_state(task->state);
    entry.set_ready_at(ToStored(task->changes_at));
  }
}

UnsavedHistory TaskTable::Checkpoint(PageNumber number, stored::TaskSet& set) {
  Page& page = *FindPage(number);
  UnsavedHistory history;
  if (page.history != nullptr) history = std::move(*std::exchange(page.history, nullptr));
  for (Task& task : page.tasks) {
    if (task.retired) Free({TaskAt(number, task.slot), &task});
  }
  if (page.live_tasks == 0) {
    last_found_ = {};
    pages_.erase(number);
    page_numbers_.erase(number);
    return history;
  }
  std::erase_if(page.tasks, [](const Task& task) { return task.retired; });
  page.tasks.shrink_to_fit();

  set.set_incarnation(Raw(page.incarnation));
  set.set_base_task(Raw(TaskAt(number)));
  absl::flat_hash_map<PolicyId, uint32_t> places;
  for (Task& task : page.tasks) {
    const auto [place, is_new] = places.try_emplace(task.policy, set.policies_size());
    if (is_new) set.add_policies(policies_.BytesOf(task.policy));
    stored::Entry& entry = *set.add_entries();
    entry.set_policy(place->second);
    Describe({TaskAt(number, task.slot), &task}, entry);
  }
  return history;
}

size_t TaskTable::MemoryBytes() const {
  return size_ * kTaskMemoryBytes + pages_.size() * kPageMemoryBytes + extra_bytes_ +
         policies_.MemoryBytes();
}

}  // namespace tenure::broker
