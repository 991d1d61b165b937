#include "broker/service/submitting.h"

#include <algorithm>

#include "proto/status_macros.h"
#include "proto/validation.h"

namespace tenure::broker {
namespace {

std::string IdOfExisting(const stored::ExistingTask& existing) {
  return FormatTaskId({Incarnation{existing.incarnation()}, TaskNumber{existing.task()}});
}

std::string IdInRun(const stored::TaskRun& run, uint32_t place) {
  return FormatTaskId({Incarnation{run.incarnation()}, TaskNumber{run.first_task() + place}});
}

}  // namespace

SubmitCommand PrepareSubmit(std::shared_ptr<v1::SubmitBatchesRequest> request, size_t wire_bytes,
                            const void* caller) {
  SubmitCommand command{.bytes = wire_bytes, .caller = caller};
  // A longer request is refused whole.
  const int batches = std::min<int>(request->batches_size(), kMaxItemsPerMessage);
  for (int place = 0; place < batches; ++place) {
    const v1::Batch& batch = request->batches(place);
    if (const absl::Status status = Validate(batch); !status.ok()) {
      command.submission.invalid.emplace_back(place, status);
    } else {
      AddScopedKeys(batch.tasks(), command.scoped_keys);
    }
  }
  command.submission.request = std::move(request);
  return command;
}

absl::Status PostSubmit(Route& route, SubmitCommand command) {
  const v1::SubmitBatchesRequest& request = *command.submission.request;
  TENURE_RETURN_IF_ERROR(ValidateEnvelope(request));
  TENURE_ASSIGN_OR_RETURN(Namespace* const space, route.FindOrCreate(request.namespace_()));
  space->Post([command = std::move(command)](Loop& loop) mutable {
    loop.admission().Add(std::move(command));
  });
  return absl::OkStatus();
}

std::shared_ptr<v1::SubmitBatchesResponse> BatchesResponse(const v1::SubmitBatchesRequest& request,
                                                           const stored::Receipt& receipt) {
  auto response = NewArenaMessage<v1::SubmitBatchesResponse>();
  *response->mutable_refusals() = receipt.refusals();
  auto& ids = *response->mutable_task_ids();
  ids.Reserve(static_cast<int>(receipt.task_count()));
  *response->mutable_blocked_by_ancestor() = receipt.blocked_by_ancestor();
  auto refusal = receipt.refusals().begin();
  auto existing = receipt.existing().begin();
  auto run = receipt.created().begin();
  uint32_t place_in_run = 0;
  for (uint32_t batch = 0; batch < receipt.batches_done(); ++batch) {
    const bool refused = refusal != receipt.refusals().end() && batch >= refusal->first_batch();
    if (refused && batch + 1 == refusal->first_batch() + refusal->batch_count()) ++refusal;
    for (int left = request.batches(static_cast<int>(batch)).tasks_size(); left > 0; --left) {
      const auto index = static_cast<uint32_t>(ids.size());
      std::string& id = *ids.Add();
      if (refused) continue;
      if (existing != receipt.existing().end() && existing->index() == index) {
        response->add_existing(index);
        id = IdOfExisting(*existing++);
      } else if (run != receipt.created().end()) {
        id = IdInRun(*run, place_in_run);
        place_in_run = (place_in_run + 1) % run->count();
        if (place_in_run == 0) ++run;
      }
    }
  }
  return response;
}

absl::StatusOr<v1::SubmitResponse> SingleResponse(const absl::StatusOr<stored::Receipt>& receipt) {
  if (!receipt.ok()) return receipt.status();
  if (!receipt->refusals().empty()) {
    const v1::Refusal& refusal = receipt->refusals(0);
    return absl::Status(static_cast<absl::StatusCode>(refusal.code()), refusal.message());
  }
  v1::SubmitResponse response;
  response.set_created(receipt->existing().empty());
  response.set_blocked_by_ancestor(!receipt->blocked_by_ancestor().empty());
  response.set_task_id(response.created() ? IdInRun(receipt->created(0), 0)
                                          : IdOfExisting(receipt->existing(0)));
  return response;
}

}  // namespace tenure::broker
