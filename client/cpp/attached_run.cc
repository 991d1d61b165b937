// Caller::Run: a task that lives only while its caller waits.
#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <utility>

#include "client/cpp/caller.h"
#include "client/cpp/messages.h"
#include "proto/status_macros.h"
#include "proto/time.h"

namespace tenure::sdk {

class Caller::AttachedRun {
 public:
  AttachedRun(Caller& caller, v1::NewTask task, const v1::RequestId& id, std::stop_token stop)
      : caller_(caller),
        stop_(std::move(stop)),
        deadline_(task.options().has_deadline()
                      ? After(start_, FromProto(task.options().deadline()))
                      : kNever),
        redial_(caller.brokers_.size()) {
    request_.set_namespace_(caller.brokers_.namespace_name());
    *request_.mutable_task() = std::move(task);
    *request_.mutable_request_id() = id;
  }

  absl::StatusOr<TaskInfo> Finish() {
    absl::Status status;
    while (!stop_.stop_requested()) {
      status = Attach();
      if (status.ok()) return Decode(*response_.mutable_ended());
      if (!absl::IsUnavailable(status) || !PauseToRedial(redial_, GiveUpAt(), stop_)) break;
    }
    if (stop_.stop_requested()) return Withdraw();
    if (!absl::IsUnavailable(status)) return accepted() ? status : Refused(status);
    if (accepted()) return FetchAfterDeadline(status);
    status = maybe_sent_ ? OutcomeUnknown(status) : Refused(status);
    return Clock::now() < deadline_ ? status : DeadlinePassed(status);
  }

 private:
  bool accepted() const { return !request_.task_id().empty(); }

  Instant GiveUpAt() const {
    return accepted() ? deadline_ : std::min(deadline_, start_ + caller_.patience_.submit_limit());
  }

  // Makes one call. If it returns OK, `response_` holds the ended task.
  absl::Status Attach() {
    if (!accepted()) {
      const Patience& patience = caller_.patience_;
      ToProto(patience.WaitForRoom(std::min(deadline_, patience.GiveUpAtOnceReached(start_))),
              request_.mutable_wait_for_room());
    }
    Exchange exchange(caller_.channel_, "/tenure.v1.BrokerService/Run",
                      {.head = request_.SerializeAsString()},
                      std::min(Clock::now() + redial_.connect_limit(), GiveUpAt()), deadline_);
    maybe_sent_ |= exchange.sent();
    while (true) {
      // A stop waits for the ID, without which the task can't be cancelled.
      TENURE_RETURN_IF_ERROR(
          exchange.Receive(&response_, GiveUpAt(), accepted() ? stop_ : std::stop_token()));
      if (response_.has_ended()) return absl::OkStatus();
      redial_.Reset();
      if (accepted()) continue;
      created_ = response_.accepted().created();
      request_.set_task_id(response_.accepted().task_id());
      request_.clear_task();
      request_.clear_request_id();
    }
  }

  absl::StatusOr<TaskInfo> Withdraw() {
    // A task found by its idempotency key is somebody else's to cancel.
    if (!created_) return absl::CancelledError("the caller stopped waiting");
    TENURE_ASSIGN_OR_RETURN(TaskInfo task, caller_.Cancel(request_.task_id()));
    if (task.succeeded()) return caller_.Lookup(task.id, {});
    return task;
  }

  // The call and the task share a deadline, so the call ends just too early to bring the outcome.
  absl::StatusOr<TaskInfo> FetchAfterDeadline(const absl::Status& cause) {
    const Duration margin = caller_.patience_.margin();
    absl::StatusOr<TaskInfo> task = caller_.Lookup(request_.task_id(), {.wait = margin}, margin);
    if (task.ok() && task->ended()) return task;
    return DeadlinePassed(task.ok() ? task->ToStatus() : cause);
  }

  static absl::Status DeadlinePassed(const absl::Status& cause) {
    return absl::DeadlineExceededError(absl::StrCat("the deadline passed: ", cause.message()));
  }

  Caller& caller_;
  const std::stop_token stop_;
  const Instant start_ = Clock::now();
  const Instant deadline_;
  Redial redial_;
  v1::RunRequest request_;
  v1::RunResponse response_;
  bool maybe_sent_ = false;
  bool created_ = false;
};

absl::StatusOr<TaskInfo> Caller::Run(v1::NewTask task, const std::stop_token& stop) {
  v1::RequestId id;
  {
    const MutexLock lock(mutex_);
    if (!idle_producers_.empty()) {
      id = std::move(idle_producers_.back());
      idle_producers_.pop_back();
    }
  }
  if (id.producer() == 0) id.set_producer(RandomId());
  id.set_sequence(id.sequence() + 1);
  id.set_answered_below(id.sequence());
  const absl::Cleanup give_back = [&] {
    const MutexLock lock(mutex_);
    idle_producers_.push_back(id);
  };
  return AttachedRun(*this, std::move(task), id, stop).Finish();
}

}  // namespace tenure::sdk
