#include "broker/core/state.h"

#include <absl/strings/str_cat.h>

#include <stdexcept>

#include "proto/status_macros.h"

namespace tenure::broker {
namespace {

constexpr size_t kLeaseMemoryBytes = 160;
// What a finished task takes on disk besides its payload and result.
constexpr uint32_t kRetainedOverheadBytes = 64;

absl::Status Misfit(const char* what, uint64_t number) {
  return absl::DataLossError(absl::StrCat("the stored state doesn't fit together: ", what, number));
}

void CountAttempt(const stored::Step& step, const Lease& lease, Task& task,
                  stored::HistoryEntry& entry) {
  task.attempts = step.attempt();
  const v1::AttemptOutcome outcome = step.outcome();
  if (outcome == v1::ATTEMPT_OUTCOME_FAILED || outcome == v1::ATTEMPT_OUTCOME_TIMED_OUT) {
    ++task.failures;
  }
  if (outcome == v1::ATTEMPT_OUTCOME_LOST) ++task.lost_leases;
  entry.set_attempt(step.attempt());
  entry.set_started_at(ToStored(lease.granted_at));
  entry.set_duration(step.time() - entry.started_at());
  entry.set_outcome(outcome);
}

void DescribeEnd(const Task& task, stored::HistoryEntry& entry) {
  entry.set_state(task.state);
  entry.set_reason(task.reason);
  entry.set_ended_at(ToStored(task.changes_at));
  if (task.state != v1::TASK_STATE_FAILED) {
    entry.set_retained_bytes(kRetainedOverheadBytes + task.payload_bytes + entry.output_bytes());
  }
}

// Whether a lease is the next of a run.
bool Continues(const stored::Leased& run, const Lease& lease) {
  return run.first_token() + run.tasks_size() == Raw(lease.token) &&
         run.time() == ToStored(lease.granted_at) && run.worker() == lease.worker->id;
}

}  // namespace

State::State() { one_entry_.add_entries(); }

void State::SetKey(std::string scoped_key, std::optional<TaskId> holder) {
  recent_keys.Set(scoped_key, holder, unsaved.commit());
  changes_.keys.push_back({std::move(scoped_key), holder});
}

void State::SaveSetting(std::string key, const stored::Setting* setting) {
  auto& row = changes_.settings[std::move(key)];
  row = setting == nullptr ? std::nullopt : std::optional(setting->SerializeAsString());
}

void State::ApplyOrDie(const stored::Record& record) {
  // A record that doesn't apply is a fault in the core, and must never reach the store.
  if (const absl::Status status = Apply(record); !status.ok()) {
    throw std::logic_error(status.ToString());
  }
}

absl::Status State::Apply(const stored::Record& record) {
  const auto touch_task = [this](TaskNumber task) {
    return unsaved.Touch({ObjectKind::kPage, Raw(PageOf(task))});
  };
  switch (record.change_case()) {
    case stored::Record::kAdded:
      if (tasks.Add(record.added(), touch_task)) return absl::OkStatus();
      return Misfit("the tasks from ", record.added().base_task());
    case stored::Record::kGroupEvent:
      return absl::OkStatus();
    case stored::Record::kLeased:
      return AddLeases(record.leased(), touch_task);
    case stored::Record::kStep:
      if (!touch_task(TaskNumber{record.step().task()})) return absl::OkStatus();
      return ApplyStep(record.step());
    case stored::Record::kAnswered:
      if (unsaved.Touch({ObjectKind::kProducer, record.answered().request_id().producer()})) {
        producers.Add(record.answered(), now.up);
      }
      return absl::OkStatus();
    case stored::Record::kProducerExpired:
      if (unsaved.Touch({ObjectKind::kProducer, record.producer_expired()})) {
        producers.Remove(record.producer_expired());
      }
      return absl::OkStatus();
    case stored::Record::CHANGE_NOT_SET:
      break;
  }
  return Misfit("a record of unknown kind in commit ", Raw(unsaved.commit()));
}

absl::Status State::AddLeases(const stored::Leased& leased, Wanted wanted) {
  Worker& worker = leases.WorkerNamed(leased.worker());
  worker.lease_period = Duration(leased.lease_period());
  for (int i = 0; i < leased.tasks_size(); ++i) {
    const TaskNumber number{leased.tasks(i)};
    if (!wanted(number)) continue;
    const TaskRef task = tasks.Find(number);
    if (!task) return Misfit("a lease on missing task ", Raw(number));
    if (!task->ended()) task->state = v1::TASK_STATE_RUNNING;
    leases.Add(number, LeaseToken{leased.first_token() + i}, worker, FromStored(leased.time()));
  }
  return absl::OkStatus();
}

absl::Status State::ApplyStep(const stored::Step& step) {
  const TaskRef task = tasks.Find(TaskNumber{step.task()});
  if (!task) return Misfit("a step of missing task ", step.task());
  const Lease* lease = leases.Find(task.number);
  stored::HistoryEntry& entry = *one_entry_.mutable_entries(0);
  entry.Clear();
  std::string_view worker;

  if (step.state() != v1::TASK_STATE_UNSPECIFIED) {
    task->state = step.state();
    task->reason = step.reason();
    task->changes_at = FromStored(task->ended() ? step.time() : step.ready_at());
  }
  if (step.outcome() != v1::ATTEMPT_OUTCOME_UNSPECIFIED) {
    if (lease == nullptr) return Misfit("the end of a missing lease on task ", step.task());
    if (step.attempt() != 0) {
      CountAttempt(step, *lease, *task, entry);
      worker = lease->worker->id;
    }
    leases.Remove(task.number);
    lease = nullptr;
  }

  const bool retires = task->ended() && lease == nullptr;
  if (!retires && entry.attempt() == 0) return absl::OkStatus();
  entry.set_output(step.output());
  entry.set_output_bytes(step.output_bytes());
  if (retires) DescribeEnd(*task, entry);
  tasks.AppendHistory(task, worker, one_entry_);
  if (retires) tasks.Retire(task);
  return absl::OkStatus();
}

State::Checkpoint State::Save(ObjectId object) {
  unsaved.MarkSaved(object);
  if (object.first == ObjectKind::kPage) return SavePage(PageNumber{object.second});
  const std::optional<stored::Producer> producer = producers.Checkpoint(object.second);
  if (!producer) return {};
  return {.bytes = producer->SerializeAsString()};
}

State::Checkpoint State::SavePage(PageNumber page) {
  const auto set = NewArenaMessage<stored::TaskSet>();
  UnsavedHistory history = tasks.Checkpoint(page, *set);
  if (set->entries().empty()) return {.history = std::move(history)};
  stored::Leased* run = nullptr;
  for (const stored::Entry& entry : set->entries()) {
    const TaskNumber task = TaskAt(page, entry.offset());
    const Lease* lease = leases.Find(task);
    if (lease == nullptr) continue;
    if (run == nullptr || !Continues(*run, *lease)) {
      run = set->add_leases();
      run->set_worker(lease->worker->id);
      run->set_lease_period(lease->worker->lease_period.count());
      run->set_time(ToStored(lease->granted_at));
      run->set_first_token(Raw(lease->token));
    }
    run->add_tasks(Raw(task));
  }
  return {.bytes = set->SerializeAsString(), .history = std::move(history)};
}

absl::Status State::Restore(ObjectId object, std::string_view checkpoint) {
  const int size = static_cast<int>(checkpoint.size());
  if (object.first == ObjectKind::kPage) {
    const auto set = NewArenaMessage<stored::TaskSet>();
    if (!set->ParseFromArray(checkpoint.data(), size)) return Misfit("page ", object.second);
    const auto all = [](TaskNumber) { return true; };
    if (!tasks.Add(*set, all)) return Misfit("page ", object.second);
    for (const stored::Leased& run : set->leases()) TENURE_RETURN_IF_ERROR(AddLeases(run, all));
    return absl::OkStatus();
  }
  stored::Producer producer;
  if (object.first != ObjectKind::kProducer || !producer.ParseFromArray(checkpoint.data(), size)) {
    return Misfit("object ", object.second);
  }
  producers.Restore(object.second, producer, now.up);
  return absl::OkStatus();
}

size_t State::MemoryBytes() const {
  return tasks.MemoryBytes() + producers.MemoryBytes() + leases.size() * kLeaseMemoryBytes;
}

}  // namespace tenure::broker
