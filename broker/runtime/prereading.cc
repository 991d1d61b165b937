#include "broker/runtime/prereading.h"

#include <algorithm>

#include "broker/journal/task_view.h"

namespace tenure::broker {

void Prereader::Advance() {
  context_.state.recent_keys.ForgetThrough(horizons_.empty() ? context_.pipeline.durable()
                                                             : *horizons_.begin());
}

Prereading::~Prereading() {
  if (horizon_) prereader_.horizons_.erase(prereader_.horizons_.find(*horizon_));
  for (const TaskNumber input : retained_) prereader_.context_.engine.dependencies().Release(input);
}

template <typename Result, typename Keep>
auto Prereading::Continuation(Keep keep, Job then) {
  pending_ = std::make_shared<bool>();
  return [this, wanted = std::weak_ptr(pending_), keep,
          then = std::move(then)](absl::StatusOr<Result> result) mutable {
    if (wanted.expired()) return;
    pending_ = nullptr;
    status_.Update(result.status());
    if (result.ok()) keep(*result);
    then();
  };
}

const Prereads& Prereading::results() {
  const uint64_t stale_reads = prereader_.context_.engine.dependencies().stale_reads();
  if (std::exchange(stale_reads_, stale_reads) != stale_reads) results_.inputs.clear();
  return results_;
}

void Prereading::ReadKeys(std::vector<std::string> scoped_keys, Job then) {
  const LoopContext& context = prereader_.context_;
  if (horizon_) prereader_.horizons_.erase(prereader_.horizons_.find(*horizon_));
  horizon_ = *prereader_.horizons_.insert(context.pipeline.durable());
  context.Read([&archive = context.archive,
                keys = std::move(scoped_keys)] { return archive.ReadKeyHolders(keys); },
               Continuation<KeyHolders>(
                   [this](KeyHolders& holders) { results_.key_holders = std::move(holders); },
                   std::move(then)));
}

void Prereading::ReadInputs(std::vector<TaskId> ids, Job then) {
  using States = decltype(Prereads::inputs);
  const LoopContext& context = prereader_.context_;
  std::sort(ids.begin(), ids.end(), [](TaskId a, TaskId b) { return a.number < b.number; });
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  Camera camera(context.state);
  std::vector<TaskSnapshot> snapshots;
  snapshots.reserve(ids.size());
  for (const TaskId id : ids) {
    context.engine.dependencies().Retain(retained_.emplace_back(id.number));
    snapshots.push_back(camera.Take(id));
  }
  auto read = [&archive = context.archive,
               snapshots = std::move(snapshots)]() -> absl::StatusOr<States> {
    TaskViewer viewer(archive);
    States states;
    for (const TaskSnapshot& snapshot : snapshots) {
      v1::Outcome outcome;
      const absl::Status status = viewer.ReadOutcome(snapshot, /*most_bytes=*/0, outcome);
      if (!status.ok() && !absl::IsNotFound(status)) return status;
      states[snapshot.id] = outcome.state();
    }
    return states;
  };
  context.ReadAfterCommit(
      std::move(read),
      Continuation<States>([this](States& states) { results_.inputs.merge(states); },
                           std::move(then)));
}

}  // namespace tenure::broker
