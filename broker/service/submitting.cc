#include "broker/service/submitting.h"

#include <algorithm>

#include "proto/status_macros.h"
#include "proto/validation.h"

namespace tenure::broker {
namespace {

std::string IdOfExisting(const stored::ExistingTask& existing) {
  return FormatTaskId({Incarnation{existing.incarnation()}, TaskNumber{existing.task()}});
}

TaskId FirstNewId(const stored::Receipt& receipt) {
  return {Incarnation{receipt.incarnation()}, TaskNumber{receipt.first_task()}};
}

}  // namespace

SubmitCommand PrepareSubmit(std::shared_ptr<v1::SubmitBatchesRequest> request, size_t wire_bytes) {
  SubmitCommand command{.bytes = wire_bytes};
  // A longer request is refused whole.
  const int batches = std::min<int>(request->batches_size(), kMaxItemsPerMessage);
  for (int place = 0; place < batches; ++place) {
    const v1::Batch& batch = request->batches(place);
    if (const absl::Status status = Validate(batch); !status.ok()) {
      command.submission.refusals.push_back(MakeRefusal(place, 1, status));
      continue;
    }
    for (const v1::NewTask& task : batch.tasks()) {
      if (task.idempotency_key().empty()) continue;
      command.scoped_keys.push_back(ScopedKey(task.queue(), task.idempotency_key()));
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
  TaskId next = FirstNewId(receipt);
  auto existing = receipt.existing().begin();
  ForEachBatch(request.batches(), receipt.refusals(), [&](const v1::Batch& batch, bool refused) {
    for (int i = 0; i < batch.tasks_size(); ++i) {
      const auto index = static_cast<uint32_t>(ids.size());
      std::string& id = *ids.Add();
      if (refused) continue;
      if (existing != receipt.existing().end() && existing->index() == index) {
        response->add_existing(index);
        id = IdOfExisting(*existing++);
      } else {
        id = FormatTaskId(next);
        next.number = Next(next.number);
      }
    }
  });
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
  response.set_task_id(response.created() ? FormatTaskId(FirstNewId(*receipt))
                                          : IdOfExisting(receipt->existing(0)));
  return response;
}

}  // namespace tenure::broker
