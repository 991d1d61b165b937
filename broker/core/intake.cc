#include "broker/core/intake.h"

#include <absl/container/flat_hash_map.h>

#include "broker/core/retry_rules.h"
#include "proto/status_macros.h"

namespace tenure::broker {
namespace {

bool SameDuration(const google::protobuf::Duration& a, const google::protobuf::Duration& b) {
  return a.seconds() == b.seconds() && a.nanos() == b.nanos();
}

// Cheap, and true of most neighbours. False only costs a look-up.
bool SurelySamePolicy(const v1::NewTask& a, const v1::NewTask& b) {
  if (a.queue() != b.queue()) return false;
  if (!a.has_options() && !b.has_options()) return true;
  const v1::TaskOptions& x = a.options();
  const v1::TaskOptions& y = b.options();
  return x.at_most_once() == y.at_most_once() && SameDuration(x.timeout(), y.timeout()) &&
         ((!x.has_retry() && !y.has_retry()) ||
          x.retry().SerializeAsString() == y.retry().SerializeAsString());
}

// Writes new tasks into a record.
class TaskSetBuilder {
 public:
  TaskSetBuilder(stored::TaskSet& set, WallTime now, bool tethered)
      : set_(set), now_(now), tethered_(tethered) {}

  void Add(const v1::NewTask& task) {
    stored::Entry& entry = *set_.add_entries();
    entry.set_offset(set_.entries_size() - 1);
    entry.set_policy(PolicyPlace(task));
    entry.set_payload_bytes(task.payload().size());
    entry.set_tethered(tethered_);
    if (!task.idempotency_key().empty()) entry.set_idempotency_key(task.idempotency_key());
    if (task.has_options()) SetOptions(task.options(), entry);
  }

 private:
  uint32_t PolicyPlace(const v1::NewTask& task) {
    if (previous_ == nullptr || !SurelySamePolicy(*previous_, task)) {
      const stored::Policy policy = PolicyFor(task);
      const auto [place, is_new] = places_.try_emplace(policy.SerializeAsString(), places_.size());
      if (is_new) *set_.add_policies() = policy;
      previous_place_ = place->second;
    }
    previous_ = &task;
    return previous_place_;
  }

  void SetOptions(const v1::TaskOptions& options, stored::Entry& entry) const {
    entry.set_priority(options.priority());
    const WallTime ready_at = now_ + ToDuration(options.delay());
    if (ready_at > now_) entry.set_ready_at(ToStored(ready_at));
    if (options.has_deadline()) entry.set_deadline(ToStored(now_ + ToDuration(options.deadline())));
    if (options.has_start_within()) {
      entry.set_start_by(ToStored(ready_at + ToDuration(options.start_within())));
    }
  }

  stored::TaskSet& set_;
  const WallTime now_;
  const bool tethered_;
  absl::flat_hash_map<std::string, uint32_t> places_;
  const v1::NewTask* previous_ = nullptr;
  uint32_t previous_place_ = 0;
};

}  // namespace

v1::Refusal MakeRefusal(uint32_t first_batch, uint32_t batch_count, const absl::Status& cause) {
  v1::Refusal refusal;
  refusal.set_first_batch(first_batch);
  refusal.set_batch_count(batch_count);
  refusal.set_code(static_cast<int32_t>(cause.code()));
  refusal.set_message(std::string(cause.message()));
  return refusal;
}

void Submission::RefuseRest(const absl::Status& cause) {
  std::vector<v1::Refusal> all;
  uint32_t next = 0;
  const auto refuse_until = [&](uint32_t end) {
    if (next < end) all.push_back(MakeRefusal(next, end - next, cause));
  };
  for (v1::Refusal& refusal : refusals) {
    refuse_until(refusal.first_batch());
    next = refusal.first_batch() + refusal.batch_count();
    all.push_back(std::move(refusal));
  }
  refuse_until(request->batches_size());
  refusals = std::move(all);
}

bool Submission::HasValidBatch() const {
  int64_t valid = request->batches_size();
  for (const v1::Refusal& refusal : refusals) valid -= refusal.batch_count();
  return valid > 0;
}

Intake::Intake(State& state, Schedule& schedule, Incarnation incarnation)
    : state_(state), schedule_(schedule), incarnation_(incarnation) {
  // A page has one incarnation, so each load starts a new page.
  state_.next_task = TaskAt(PageOf(Next(state_.next_task, kTasksPerPage - 1)));
}

bool Intake::IsAnswered(const Submission& submission) const {
  const auto earlier = state_.producers.Find(submission.request->request_id());
  return !earlier.ok() || *earlier != nullptr;
}

absl::StatusOr<stored::Receipt> Intake::Submit(const Submission& submission) {
  const v1::SubmitBatchesRequest& request = *submission.request;
  TENURE_ASSIGN_OR_RETURN(const stored::Receipt* earlier,
                          state_.producers.Find(request.request_id()));
  if (earlier != nullptr) {
    uint32_t task_count = 0;
    for (const v1::Batch& batch : request.batches()) task_count += batch.tasks_size();
    if (task_count == earlier->task_count()) return *earlier;
    return absl::FailedPreconditionError("this request_id was used before, for other tasks");
  }
  stored::Receipt receipt = CreateTasks(submission);
  if (request.has_request_id()) {
    *receipt.mutable_request_id() = request.request_id();
    state_.Record([&](stored::Record& record) { *record.mutable_answered() = receipt; });
  }
  return receipt;
}

stored::Receipt Intake::CreateTasks(const Submission& submission) {
  const TaskNumber first = state_.next_task;
  stored::Receipt receipt;
  receipt.set_incarnation(Raw(incarnation_));
  receipt.set_first_task(Raw(first));
  receipt.mutable_refusals()->Add(submission.refusals.begin(), submission.refusals.end());

  std::vector<Changes::NewTask>& new_tasks = state_.changes().new_tasks;
  const size_t first_new = new_tasks.size();
  const auto take = [&](v1::NewTask& task) {
    if (!task.idempotency_key().empty()) {
      std::string key = ScopedKey(task.queue(), task.idempotency_key());
      if (const auto holder = state_.recent_keys.HolderOf(key, submission.key_holders)) {
        stored::ExistingTask& existing = *receipt.add_existing();
        existing.set_index(receipt.task_count());
        existing.set_incarnation(Raw(holder->incarnation));
        existing.set_task(Raw(holder->number));
        return;
      }
      state_.SetKey(std::move(key), TaskId{incarnation_, state_.next_task});
    }
    new_tasks.push_back({state_.next_task, state_.now.wall, &task});
    state_.next_task = Next(state_.next_task);
  };
  ForEachBatch(*submission.request->mutable_batches(), submission.refusals,
               [&](v1::Batch& batch, bool refused) {
                 for (v1::NewTask& task : *batch.mutable_tasks()) {
                   if (!refused) take(task);
                   receipt.set_task_count(receipt.task_count() + 1);
                 }
               });
  if (state_.next_task == first) return receipt;

  state_.changes().requests.push_back(submission.request);
  state_.Record([&](stored::Record& record) {
    stored::TaskSet& set = *record.mutable_added();
    set.set_incarnation(Raw(incarnation_));
    set.set_base_task(Raw(first));
    TaskSetBuilder builder(set, state_.now.wall, submission.tethered);
    for (size_t i = first_new; i < new_tasks.size(); ++i) builder.Add(*new_tasks[i].task);
  });
  for (TaskNumber task = first; task < state_.next_task; task = Next(task)) {
    schedule_.Place(state_.tasks.Find(task));
  }
  return receipt;
}

bool Intake::ExpireProducer() {
  const std::optional<uint64_t> producer = state_.producers.PopIdle(state_.now.up);
  if (!producer) return false;
  state_.Record([&](stored::Record& record) { record.set_producer_expired(*producer); });
  return true;
}

}  // namespace tenure::broker
