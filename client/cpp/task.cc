#include "tenure/task.h"

#include <utility>

#include "client/cpp/parent.h"
#include "client/cpp/receipt.h"
#include "proto/status_macros.h"

namespace tenure {

absl::StatusOr<std::string> Task::Id() const { return receipt_->Id(index_); }

absl::StatusOr<bool> Task::Created() const { return receipt_->Created(index_); }

absl::StatusOr<std::string> Task::Result() const {
  TENURE_ASSIGN_OR_RETURN(Outcome outcome, Wait());
  TENURE_RETURN_IF_ERROR(outcome.ToStatus());
  return std::move(outcome.result);
}

absl::StatusOr<Outcome> Task::Wait(Duration limit, const std::stop_token& stop) const {
  const bool parks = parent_ != nullptr && limit > Duration::zero() && !receipt_->knows(index_);
  return sdk::WaitAs(parks ? parent_.get() : nullptr, stop, [&](const std::stop_token& either) {
    return receipt_->Wait(index_, limit, either);
  });
}

void Task::Watch() const { receipt_->Watch(index_); }

void Task::OnDone(DoneFunction done) const { receipt_->OnDone(index_, std::move(done)); }

absl::StatusOr<TaskInfo> Task::Cancel() const { return receipt_->Cancel(index_); }

Input::Input(const Task& task) : receipt_(task.receipt_), index_(task.index_) {}

Input Input::InBatch(uint32_t place) {
  Input input("");
  input.place_in_batch_ = place;
  return input;
}

absl::StatusOr<std::string> Input::Id() const {
  if (place_in_batch_) return absl::FailedPreconditionError("a place in a batch has no ID");
  if (receipt_ == nullptr) return task_id_;
  // This thread may be the one that would bring the ID.
  if (sdk::Stream::OnStreamThread() && !receipt_->settled()) {
    return absl::FailedPreconditionError("a callback can't wait for a task to be durable");
  }
  return receipt_->Id(index_);
}

}  // namespace tenure
