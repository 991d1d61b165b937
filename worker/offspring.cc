#include "worker/offspring.h"

#include <absl/strings/str_cat.h>

#include <atomic>
#include <utility>

#include "client/cpp/messages.h"
#include "client/cpp/origin.h"
#include "client/cpp/parent.h"
#include "worker/slot.h"
#include "worker/slot_pool.h"

namespace tenure::sdk {

// A child's Task may outlive the attempt, and even the worker. A wait on it is then an ordinary
// one.
class Offspring::SlotParent : public Parent {
 public:
  explicit SlotParent(const Slot& slot)
      : pool_(slot.facilities().pool), slot_number_(slot.number()), stop_(slot.stop_token()) {
    fence_.set_task_id(slot.task_id());
    fence_.set_lease(slot.token());
  }

  void End() { ended_ = true; }

  const v1::Parent& fence() const override { return fence_; }
  std::stop_token stop_token() const override { return ended_ ? std::stop_token() : stop_; }
  absl::Status Park() override {
    return ended_ ? absl::OkStatus() : pool_.Park(slot_number_, fence_.lease());
  }
  void Resume() override {
    if (!ended_) pool_.Resume(slot_number_, fence_.lease(), stop_);
  }

 private:
  SlotPool& pool_;
  const size_t slot_number_;
  const std::stop_token stop_;
  v1::Parent fence_;
  std::atomic<bool> ended_ = false;
};

Offspring::Offspring(const Slot& slot)
    : parent_(std::make_shared<SlotParent>(slot)),
      origin_(std::make_shared<Origin>(slot.facilities().client.origin(), "", parent_)) {}

Offspring::~Offspring() { parent_->End(); }

absl::Status Offspring::SettleChildren() {
  const absl::Status status = origin_->trail.TakeUnseenFailure();
  if (status.ok()) return absl::OkStatus();
  return {status.code(), absl::StrCat("the submit of a child failed: ", status.message())};
}

Input Offspring::FollowUp(std::string_view queue, std::string_view payload,
                          const TaskOptions& options) {
  v1::NewTask task;
  const absl::Status encoded = Encode(queue, payload, options, &task);
  const MutexLock lock(mutex_);
  status_.Update(encoded);
  *additions_.add_follow_ups() = std::move(task);
  return Input::InBatch(additions_.follow_ups_size() - 1);
}

void Offspring::SetState(std::string state) {
  const MutexLock lock(mutex_);
  *additions_.mutable_mailbox_state() = std::move(state);
}

absl::Status Offspring::MoveInto(v1::Report* report) {
  const MutexLock lock(mutex_);
  report->Swap(&additions_);
  return status_;
}

}  // namespace tenure::sdk
