// What every call that submits has in common: checking a request, and making its response.
#ifndef TENURE_BROKER_SERVICE_SUBMITTING_H_
#define TENURE_BROKER_SERVICE_SUBMITTING_H_

#include <absl/status/statusor.h>

#include <memory>

#include "broker/runtime/admission.h"
#include "broker/service/route.h"
#include "proto/arena_message.h"
#include "tenure/v1/broker.pb.h"

namespace tenure::broker {

// A command, less its `done`, in which every invalid batch is refused.
SubmitCommand PrepareSubmit(std::shared_ptr<v1::SubmitBatchesRequest> request, size_t wire_bytes,
                            const void* caller);

// Sends the command to its namespace. After an error, its `done` is not called.
absl::Status PostSubmit(Route& route, SubmitCommand command);

// Moves the task of a v1::SubmitRequest or v1::RunRequest into a request of one batch.
template <typename Request>
std::shared_ptr<v1::SubmitBatchesRequest> AsOneBatch(Request& single) {
  auto request = NewArenaMessage<v1::SubmitBatchesRequest>();
  request->set_namespace_(single.namespace_());
  if (single.has_request_id()) *request->mutable_request_id() = single.request_id();
  *request->mutable_wait_for_room() = single.wait_for_room();
  std::string payload = std::exchange(*single.mutable_task()->mutable_payload(), {});
  v1::Batch& batch = *request->add_batches();
  if (single.has_parent()) *batch.mutable_parent() = single.parent();
  v1::NewTask& task = *batch.add_tasks() = single.task();
  task.set_payload(std::move(payload));
  return request;
}

std::shared_ptr<v1::SubmitBatchesResponse> BatchesResponse(const v1::SubmitBatchesRequest& request,
                                                           const stored::Receipt& receipt);

// For a request of one task, whose refusal is an error.
absl::StatusOr<v1::SubmitResponse> SingleResponse(const absl::StatusOr<stored::Receipt>& receipt);

}  // namespace tenure::broker

#endif  // TENURE_BROKER_SERVICE_SUBMITTING_H_
