// GetTask, Cancel and Run: the calls that answer with one whole task.
#include <absl/synchronization/mutex.h>

#include <algorithm>

#include "broker/service/replying_call.h"
#include "broker/service/submitting.h"
#include "proto/status_macros.h"
#include "proto/validation.h"

namespace tenure::broker {
namespace {

class TaskCall : public ReplyingCall {
 public:
  using ReplyingCall::ReplyingCall;

  void Drop() override {
    absl::MutexLock lock(&mutex_);
    ReplyingCall::Drop();
    if (waiting_) route().space()->Post([this](Loop& loop) { loop.lookups().Abandon(this); });
  }

 protected:
  // Routes the call, and reads the ID.
  absl::StatusOr<TaskId> Locate(const std::string& space_name, const std::string& id_text) {
    TENURE_ASSIGN_OR_RETURN(const Namespace* space, route().Find(space_name));
    const std::optional<TaskId> id = ParseTaskId(id_text);
    if (space == nullptr || !id) return NoSuchTask(id_text);
    return *id;
  }

  // Ends the call with the task, in the field of a Response that `field` gives.
  template <typename Response>
  void LookUp(Lookup lookup, v1::Task* (Response::*field)()) {
    lookup.done = [self = Shared(this), field, id = lookup.task](absl::StatusOr<v1::Task> task) {
      self->SetAnswered();
      absl::StatusOr<Response> response = Response();
      if (task.ok()) {
        *((*response).*field)() = *std::move(task);
      } else {
        response = absl::IsNotFound(task.status()) ? NoSuchTask(FormatTaskId(id)) : task.status();
      }
      self->Finish(std::move(response));
    };
    absl::MutexLock lock(&mutex_);
    if (*dropped()) return;
    waiting_ = true;
    route().space()->Post([this, lookup = std::move(lookup)](Loop& loop) mutable {
      loop.lookups().Add(this, std::move(lookup));
    });
  }

 private:
  void SetAnswered() {
    absl::MutexLock lock(&mutex_);
    waiting_ = false;
  }

  absl::Mutex mutex_;
  bool waiting_ ABSL_GUARDED_BY(mutex_) = false;
};

class GetTaskCall final : public TaskCall {
 public:
  using TaskCall::TaskCall;

  absl::Status Receive(Incoming incoming) override {
    const auto request = incoming.As<v1::GetTaskRequest>();
    TENURE_RETURN_IF_ERROR(ValidateDuration("wait", request->wait()));
    TENURE_ASSIGN_OR_RETURN(const TaskId id, Locate(request->namespace_(), request->task_id()));
    LookUp({.task = id,
            .parts = {.payload = request->include_payload(), .result = !request->omit_result()},
            .wait = ToDuration(request->wait())},
           &v1::GetTaskResponse::mutable_task);
    return absl::OkStatus();
  }
};

class CancelCall final : public TaskCall {
 public:
  using TaskCall::TaskCall;

  absl::Status Receive(Incoming incoming) override {
    const auto request = incoming.As<v1::CancelRequest>();
    TENURE_ASSIGN_OR_RETURN(const TaskId id, Locate(request->namespace_(), request->task_id()));
    route().space()->Post([id](Loop& loop) { loop.context().engine.Cancel(id); });
    LookUp({.task = id, .parts = {.result = false}}, &v1::CancelResponse::mutable_task);
    return absl::OkStatus();
  }
};

class RunCall final : public TaskCall {
 public:
  RunCall(CallStart start, std::optional<std::chrono::nanoseconds> time_left)
      : TaskCall(std::move(start)), time_left_(time_left) {}

  absl::Status Receive(Incoming incoming) override {
    const auto request = incoming.As<v1::RunRequest>();
    if (request->has_task() != request->task_id().empty()) {
      return absl::InvalidArgumentError("Run needs either a task or a task_id");
    }
    if (!request->has_task()) {
      TENURE_RETURN_IF_ERROR(Locate(request->namespace_(), request->task_id()).status());
      v1::SubmitResponse reattached;
      reattached.set_task_id(request->task_id());
      Attach(std::move(reattached));
      return absl::OkStatus();
    }
    SubmitCommand command = PrepareSubmit(AsOneBatch(*request), incoming.wire_bytes, this);
    command.submission.tethered = true;
    if (time_left_)
      command.submission.time_left =
          std::max(std::chrono::ceil<Duration>(*time_left_), Duration(1));
    command.dropped = dropped();
    command.done = [self = Shared(this)](const absl::StatusOr<stored::Receipt>& receipt) {
      self->Attach(SingleResponse(receipt));
    };
    return PostSubmit(route(), std::move(command));
  }

 private:
  void Attach(absl::StatusOr<v1::SubmitResponse> accepted) {
    if (!accepted.ok()) {
      Finish(std::move(accepted));
      return;
    }
    const TaskId id = ParseTaskId(accepted->task_id()).value();
    const auto response = std::make_shared<v1::RunResponse>();
    *response->mutable_accepted() = *std::move(accepted);
    replies().Send({response});
    LookUp({.task = id, .wait = Duration::max(), .holds_tether = true},
           &v1::RunResponse::mutable_ended);
  }

  const std::optional<std::chrono::nanoseconds> time_left_;
};

}  // namespace

std::shared_ptr<Call> NewGetTaskCall(CallStart start) {
  return std::make_shared<GetTaskCall>(std::move(start));
}

std::shared_ptr<Call> NewCancelCall(CallStart start) {
  return std::make_shared<CancelCall>(std::move(start));
}

std::shared_ptr<Call> NewRunCall(CallStart start) {
  const auto time_left = start.time_left;
  return std::make_shared<RunCall>(std::move(start), time_left);
}

}  // namespace tenure::broker
