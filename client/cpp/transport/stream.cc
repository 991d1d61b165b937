#include "client/cpp/transport/stream.h"

#include <grpcpp/alarm.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>

#include "client/cpp/mutex.h"
#include "client/cpp/transport/call.h"
#include "proto/arena_message.h"

namespace tenure::sdk {
namespace {

thread_local bool on_stream_thread = false;

}  // namespace

class Stream::Loop {
 public:
  Loop(Brokers& brokers, Protocol& protocol, const Options& options)
      : brokers_(brokers),
        protocol_(protocol),
        options_(options),
        redial_(brokers.size(), options.longest_redial_wait) {}

  // False if there is no call to write on.
  bool Write() {
    std::optional<Outgoing> request;
    {
      const MutexLock lock(mutex_);
      if (!writable_) return false;
      if (writing_) return true;
      request = protocol_.NextRequest();
      if (!request) return true;
      writing_ = true;
    }
    call_->Write(*std::move(request));
    return true;
  }

  void Wake() {
    const MutexLock lock(mutex_);
    if (!closing_) WakeLocked();
  }

  void Close() {
    {
      const MutexLock lock(mutex_);
      writable_ = false;
      if (closing_.exchange(true) || !thread_.joinable()) return;
      WakeLocked();
    }
    thread_.join();
    completions_.reset();
  }

 private:
  enum class Phase { kNoCall, kConnecting, kOpen, kReadsOver, kFinishing };

  void WakeLocked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (!thread_.joinable()) {
      completions_.emplace();
      alarm_.emplace();
      thread_ = std::thread([this] { Run(); });
    } else if (!std::exchange(waking_, true)) {
      alarm_->Set(completions_->queue(), gpr_inf_past(GPR_CLOCK_MONOTONIC),
                  Completions::Tag(Step::kWake));
    }
  }

  void Run() {
    on_stream_thread = true;
    while (!closing_) {
      const Instant wake_at = Follow(protocol_.Tick(Clock::now()));
      Write();
      Poll(wake_at);
    }
    HangUp("the stream is closing");
    while (phase_ != Phase::kNoCall) Poll(kNever);
  }

  // Returns when to wake.
  Instant Follow(const Protocol::Plan& plan) {
    if (!plan.hang_up.empty()) HangUp(plan.hang_up);
    if (phase_ == Phase::kNoCall && plan.wants_call) {
      if (Clock::now() < dial_at_) return std::min(plan.wake_at, dial_at_);
      call_.emplace(brokers_, Channel(brokers_), options_.method, *completions_);
      phase_ = Phase::kConnecting;
      dial_at_ = Clock::now();
    }
    if (phase_ == Phase::kConnecting && !call_->abandoned()) {
      const Instant connect_by = dial_at_ + redial_.connect_limit();
      if (Clock::now() < connect_by) return std::min(plan.wake_at, connect_by);
      HangUp("the connection timed out");
    }
    return plan.wake_at;
  }

  void HangUp(const std::string& cause) {
    if (phase_ == Phase::kNoCall) return;
    SetWritable(false);
    call_->Abandon(cause);
  }

  void SetWritable(bool writable) {
    const MutexLock lock(mutex_);
    writable_ = writable && !closing_;
  }

  void Poll(Instant limit) {
    const std::optional<Completion> done = completions_->Next(limit);
    if (!done) return;
    switch (done->step) {
      case Step::kStart:
        OnStart(done->ok);
        break;
      case Step::kRead:
        OnRead(done->ok);
        break;
      case Step::kFinish:
        OnFinish();
        break;
      case Step::kWrite: {
        const MutexLock lock(mutex_);
        writing_ = false;
        if (!done->ok) writable_ = false;
        break;
      }
      case Step::kWake: {
        const MutexLock lock(mutex_);
        waking_ = false;
        break;
      }
    }
    if (phase_ == Phase::kReadsOver && StopWriting()) {
      phase_ = Phase::kFinishing;
      call_->Finish();
    }
  }

  // True once no write is in flight.
  bool StopWriting() {
    const MutexLock lock(mutex_);
    writable_ = false;
    return !writing_;
  }

  void OnStart(bool ok) {
    phase_ = ok && !call_->abandoned() ? Phase::kOpen : Phase::kReadsOver;
    if (phase_ != Phase::kOpen) return;
    brokers_.NoteReached();
    opened_at_ = Clock::now();
    call_->Read();
    protocol_.OnOpen();
    SetWritable(true);
  }

  void OnRead(bool ok) {
    if (ok && !call_->abandoned()) {
      auto response = NewArenaMessage(*options_.response_prototype);
      if (call_->Parse(response.get())) {
        redial_.Reset();
        protocol_.OnResponse(std::move(response));
        call_->Read();
        return;
      }
    }
    phase_ = Phase::kReadsOver;
  }

  void OnFinish() {
    const absl::Status status = call_->Conclude();
    call_.reset();
    phase_ = Phase::kNoCall;
    if (closing_) return;
    const Instant now = Clock::now();
    // A call that lasted was a good one, even if it had nothing to say.
    if (now - std::exchange(opened_at_, kNever) > Redial::kLongestWait) redial_.Reset();
    dial_at_ = now + redial_.NextWait();
    protocol_.OnClose(status);
  }

  Brokers& brokers_;
  Protocol& protocol_;
  const Options options_;

  Mutex mutex_;
  bool writable_ ABSL_GUARDED_BY(mutex_) = false;
  bool writing_ ABSL_GUARDED_BY(mutex_) = false;
  bool waking_ ABSL_GUARDED_BY(mutex_) = false;
  std::atomic<bool> closing_ = false;
  // Made together at the first wake, so that an unused stream costs nothing.
  std::optional<Completions> completions_;
  std::optional<grpc::Alarm> alarm_;
  std::thread thread_;

  // The thread's own, except that whoever has set `writing_` may write on the call.
  std::optional<Call> call_;
  Phase phase_ = Phase::kNoCall;
  Redial redial_;
  // When the current attempt began, or else when the next may.
  Instant dial_at_;
  Instant opened_at_ = kNever;
};

Stream::Stream(Brokers& brokers, Protocol& protocol, const Options& options)
    : loop_(std::make_unique<Loop>(brokers, protocol, options)) {}

Stream::~Stream() { Close(); }

void Stream::Pump() {
  if (!loop_->Write()) loop_->Wake();
}

void Stream::Wake() { loop_->Wake(); }

void Stream::Close() { loop_->Close(); }

bool Stream::OnStreamThread() { return on_stream_thread; }

}  // namespace tenure::sdk
