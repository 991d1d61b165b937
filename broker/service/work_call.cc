// Work.
#include <atomic>

#include "broker/service/calls.h"
#include "broker/service/route.h"
#include "proto/status_macros.h"
#include "proto/validation.h"

namespace tenure::broker {
namespace {

class WorkCall final : public Call {
 public:
  explicit WorkCall(CallStart start) : route_(start.directory), wake_(std::move(start.wake)) {}

  absl::Status Receive(Incoming incoming) override {
    const auto request = incoming.As<v1::WorkRequest>();
    if (request->has_hello() == (link_ != nullptr)) {
      return absl::InvalidArgumentError("a stream's first message, and only that, has a hello");
    }
    TENURE_RETURN_IF_ERROR(Validate(*request));
    if (request->has_hello()) {
      TENURE_RETURN_IF_ERROR(route_.FindOrCreate(request->hello().namespace_()).status());
      link_ = std::make_shared<WorkerLink>(route_.space()->context(), wake_);
      phase_ = Phase::kLinked;
    }
    route_.space()->Post(
        [link = link_, request](Loop& loop) { loop.workers().Receive(link, request); });
    return absl::OkStatus();
  }

  void EndOfRequests() override {
    if (link_ != nullptr) {
      Disconnect();
      return;
    }
    phase_ = Phase::kEndedEmpty;
    wake_();
  }

  void Drop() override {
    if (link_ == nullptr) return;
    link_->Close(absl::CancelledError());
    Disconnect();
  }

  Outgoing Pull() override {
    const Phase phase = phase_;
    if (phase == Phase::kEndedEmpty) return {.end = absl::OkStatus()};
    return phase == Phase::kLinked ? link_->Pull() : Outgoing{};
  }

 private:
  enum class Phase : uint8_t { kBeforeHello, kLinked, kEndedEmpty };

  void Disconnect() {
    route_.space()->Post([link = link_](Loop& loop) { loop.workers().Receive(link, nullptr); });
  }

  Route route_;
  const Wake wake_;
  std::shared_ptr<WorkerLink> link_;
  std::atomic<Phase> phase_ = Phase::kBeforeHello;
};

}  // namespace

std::shared_ptr<Call> NewWorkCall(CallStart start) {
  return std::make_shared<WorkCall>(std::move(start));
}

}  // namespace tenure::broker
