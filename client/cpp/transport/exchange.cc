#include "client/cpp/transport/exchange.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "client/cpp/transport/call.h"

namespace tenure::sdk {

std::shared_ptr<Channel> SharedChannel::Get() {
  const MutexLock lock(mutex_);
  if (channel_ == nullptr) channel_ = std::make_shared<Channel>(brokers_);
  return channel_;
}

void SharedChannel::Drop(const std::shared_ptr<Channel>& failed) {
  const MutexLock lock(mutex_);
  if (channel_ == failed) channel_ = nullptr;
}

class Exchange::State {
 public:
  State(SharedChannel& shared, const char* method, Outgoing request, Instant connect_by,
        Instant deadline)
      : shared_(shared),
        channel_(shared.Get()),
        call_(shared.brokers_, *channel_, method, completions_, deadline),
        sent_(Complete(Step::kStart, connect_by, "the connection timed out")),
        writing_(sent_) {
    if (!sent_) return;
    shared.brokers_.NoteReached();
    call_.Write(std::move(request), /*last=*/true);
  }

  ~State() {
    if (end_) return;
    call_.Cancel();
    Finish();
  }

  bool sent() const { return sent_; }
  bool ended_cleanly() const { return ended_cleanly_; }

  absl::Status Receive(google::protobuf::MessageLite* response, Instant limit,
                       const std::stop_token& stop) {
    if (end_) return *end_;
    if (sent_) {
      const std::stop_callback cancel(stop, [this] { call_.Cancel(); });
      call_.Read();
      if (Complete(Step::kRead, limit, "it did not answer in time") && call_.Parse(response)) {
        return absl::OkStatus();
      }
    }
    Finish();
    // A stop says nothing against the connection.
    end_ = stop.stop_requested() ? absl::CancelledError("the call was stopped") : call_.Conclude();
    ended_cleanly_ = end_->ok();
    if (ended_cleanly_) end_ = shared_.brokers_.NoAnswer();
    if (absl::IsUnavailable(*end_)) shared_.Drop(channel_);
    return *end_;
  }

 private:
  // Waits for `step`, and gives up on the call for `cause` if `limit` comes first.
  bool Complete(Step step, Instant limit = kNever, const char* cause = "") {
    while (true) {
      const std::optional<Completion> done = completions_.Next(call_.abandoned() ? kNever : limit);
      if (!done) {
        call_.Abandon(cause);
        continue;
      }
      if (done->step == Step::kWrite) writing_ = false;
      if (done->step == step) return done->ok;
    }
  }

  void Finish() {
    if (writing_) Complete(Step::kWrite);
    call_.Finish();
    Complete(Step::kFinish);
  }

  SharedChannel& shared_;
  const std::shared_ptr<Channel> channel_;
  Completions completions_;
  Call call_;
  const bool sent_;
  bool writing_;
  bool ended_cleanly_ = false;
  std::optional<absl::Status> end_;
};

Exchange::Exchange(SharedChannel& channel, const char* method, Outgoing request, Instant connect_by,
                   Instant deadline)
    : state_(std::make_unique<State>(channel, method, std::move(request), connect_by, deadline)) {}

Exchange::~Exchange() = default;

bool Exchange::sent() const { return state_->sent(); }

bool Exchange::ended_cleanly() const { return state_->ended_cleanly(); }

absl::Status Exchange::Receive(google::protobuf::MessageLite* response, Instant limit,
                               const std::stop_token& stop) {
  return state_->Receive(response, limit, stop);
}

bool PauseToRedial(Redial& redial, Instant give_up_at, const std::stop_token& stop) {
  // An attempt with less time than this would hide the real cause behind a timeout of its own.
  constexpr Duration kShortestAttempt = std::chrono::milliseconds(50);
  const Instant last_chance = give_up_at - kShortestAttempt;
  const Instant now = Clock::now();
  return now < last_chance && SleepUntil(std::min(now + redial.NextWait(), last_chance), stop);
}

}  // namespace tenure::sdk
