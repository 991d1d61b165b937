#include "tenure/scope.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>

#include <deque>
#include <utility>

#include "client/cpp/log.h"
#include "client/cpp/messages.h"
#include "client/cpp/origin.h"
#include "proto/arena_message.h"
#include "proto/limits.h"
#include "proto/status_macros.h"
#include "proto/validation.h"
#include "tenure/group.h"
#include "tenure/v1/admin.pb.h"

namespace tenure {
namespace {

// A thread's scratch message gives back the memory of a larger payload.
constexpr size_t kMaxScratchBytes = 2 * kMiB;

// `status` says whether the batch could be encoded.
sdk::Submitter::Place SubmitFrom(sdk::Origin& origin, v1::SubmitBatchesRequest& one_batch,
                                 absl::Status status) {
  v1::Batch& batch = *one_batch.mutable_batches(0);
  if (origin.parent != nullptr) *batch.mutable_parent() = origin.parent->fence();
  if (!origin.group.empty()) {
    for (v1::NewTask& task : *batch.mutable_tasks()) {
      if (task.group().empty()) task.mutable_group()->assign(origin.group);
    }
  }
  sdk::ClientCore& core = *origin.core;
  status.Update(core.link->status);
  if (status.ok()) status = Validate(batch);
  const auto tasks = static_cast<uint32_t>(batch.tasks_size());
  sdk::Submitter::Place place =
      status.ok() ? core.submitter.Add(one_batch) : core.submitter.Refuse(tasks, status);
  for (sdk::Origin* scope = &origin; scope->outer != nullptr; scope = scope->outer.get()) {
    scope->trail.Add(place.receipt, {place.index, place.index + tasks});
  }
  return place;
}

void CancelAll(const sdk::Origin& origin, const std::deque<Task>& tasks) {
  v1::ChangeTasksRequest request;
  request.set_action(v1::TASK_ACTION_CANCEL);
  for (const Task& task : tasks) {
    if (const auto id = task.Id(); id.ok()) request.mutable_filter()->add_task_ids(*id);
  }
  if (!request.has_filter()) return;
  const absl::Status status = origin.caller().Call<v1::ChangeTasksResponse>(request).status();
  if (status.ok()) return;
  sdk::Log(origin.core->log, absl::StrCat("can't cancel the rest of a map: ", status.message()));
}

}  // namespace

Task Scope::Submit(std::string_view queue, std::string_view payload,
                   const TaskOptions& options) const {
  // A cleared message keeps its memory, so the usual submit allocates nothing.
  thread_local v1::SubmitBatchesRequest scratch;
  scratch.Clear();
  sdk::Origin& from = *origin();
  auto [receipt, index] = SubmitFrom(
      from, scratch, sdk::Encode(queue, payload, options, scratch.add_batches()->add_tasks()));
  if (payload.size() > kMaxScratchBytes) v1::SubmitBatchesRequest().Swap(&scratch);
  return {std::move(receipt), index, from.parent};
}

std::vector<Task> Scope::SubmitBatch(const std::vector<NewTask>& tasks) const {
  if (tasks.empty()) return {};
  const auto request = NewArenaMessage<v1::SubmitBatchesRequest>();
  v1::Batch* batch = request->add_batches();
  absl::Status encoded;
  for (const NewTask& task : tasks) {
    encoded.Update(sdk::Encode(task.queue, task.payload, task.options, batch->add_tasks()));
  }
  sdk::Origin& from = *origin();
  const auto [receipt, first] = SubmitFrom(from, *request, encoded);
  std::vector<Task> futures;
  futures.reserve(tasks.size());
  for (uint32_t i = 0; i < tasks.size(); ++i) futures.emplace_back(receipt, first + i, from.parent);
  return futures;
}

absl::StatusOr<Group> Scope::CreateGroup(const GroupOptions& options) const {
  const std::shared_ptr<sdk::Origin>& from = origin();
  const bool unnamed = options.name.empty();
  v1::CreateGroupRequest request;
  request.set_name(unnamed ? absl::StrCat("group-", absl::Hex(sdk::RandomId(), absl::kZeroPad16))
                           : options.name);
  request.set_parent_group(from->group);
  if (from->parent != nullptr) *request.mutable_parent() = from->parent->fence();
  if (options.deadline) ToProto(*options.deadline, request.mutable_deadline());
  TENURE_ASSIGN_OR_RETURN(const auto response,
                          from->caller().Call<v1::CreateGroupResponse>(request));
  return Group(std::make_shared<sdk::Origin>(from, request.name(), from->parent),
               unnamed || response.created());
}

absl::Status Scope::Map(std::string_view queue,
                        const std::function<std::optional<std::string>()>& next,
                        const std::function<absl::Status(Outcome)>& each,
                        const MapOptions& options) const {
  if (options.in_flight == 0) return absl::InvalidArgumentError("in_flight must be above zero");
  TENURE_RETURN_IF_ERROR(ValidateCount("tasks in flight", options.in_flight, kMaxItemsPerMessage));
  if (!options.task.idempotency_key.empty()) {
    return absl::InvalidArgumentError("a map takes no idempotency key: all its tasks would be one");
  }
  std::deque<Task> in_flight;
  const absl::Cleanup cancel_the_rest = [&] { CancelAll(*origin(), in_flight); };
  bool more = true;
  while (more || !in_flight.empty()) {
    if (options.stop.stop_requested()) return sdk::WaitStopped();
    if (more && in_flight.size() < options.in_flight) {
      const std::optional<std::string> payload = next();
      more = payload.has_value();
      if (more) in_flight.emplace_back(Submit(queue, *payload, options.task)).Watch();
      continue;
    }
    TENURE_ASSIGN_OR_RETURN(Outcome outcome, in_flight.front().Wait(kForever, options.stop));
    in_flight.pop_front();
    TENURE_RETURN_IF_ERROR(each(std::move(outcome)));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> Scope::Map(std::string_view queue,
                                                    const std::vector<std::string>& payloads,
                                                    const MapOptions& options) const {
  std::vector<std::string> results;
  auto payload = payloads.begin();
  const auto next = [&] {
    return payload == payloads.end() ? std::nullopt : std::optional(*payload++);
  };
  const auto each = [&](Outcome outcome) {
    TENURE_RETURN_IF_ERROR(outcome.ToStatus());
    results.push_back(std::move(outcome.result));
    return absl::OkStatus();
  };
  TENURE_RETURN_IF_ERROR(Map(queue, next, each, options));
  return results;
}

}  // namespace tenure
