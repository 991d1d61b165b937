// A worker's life: check the options, work, drain, leave.
#include "tenure/worker.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <optional>
#include <stop_token>
#include <thread>
#include <utility>

#include "client/cpp/log.h"
#include "client/cpp/mutex.h"
#include "client/cpp/transport/brokers.h"
#include "proto/limits.h"
#include "proto/status_macros.h"
#include "proto/text.h"
#include "proto/time.h"
#include "proto/validation.h"
#include "worker/stop_signals.h"
#include "worker/work_stream.h"

namespace tenure {
namespace sdk {
namespace {

// How long a stopping worker waits for a broker to confirm its last outcomes. With the default
// drain time it fits in the 30 s that Kubernetes allows.
constexpr Duration kDeliveryTime = std::chrono::seconds(4);
// A drain this short isn't logged, as its handlers have probably returned already.
constexpr Duration kUnremarkableDrain = std::chrono::milliseconds(100);
// Leaves room for the random part of the ID.
constexpr size_t kMaxWorkerNameBytes = 180;

std::string DefaultWorkerName() {
  std::array<char, 65> host = {};
  gethostname(host.data(), host.size() - 1);
  std::string name = host.data();
  std::erase_if(name, [](char c) { return !absl::ascii_isalnum(c) && c != '-' && c != '.'; });
  return absl::StrCat(name, ":", getpid());
}

absl::StatusOr<v1::Hello> MakeHello(const WorkerOptions& options, const Brokers& brokers,
                                    const Handlers& handlers) {
  TENURE_RETURN_IF_ERROR(brokers.status());
  if (options.slots < 1) return absl::InvalidArgumentError("a worker needs at least one slot");
  TENURE_RETURN_IF_ERROR(ValidateCount("slots", options.slots, kMaxSlots));
  if (options.drain_time < Duration::zero()) {
    return absl::InvalidArgumentError("drain time is negative");
  }
  if (options.stuck_after < Duration::zero()) {
    return absl::InvalidArgumentError("stuck_after is negative");
  }
  const std::string name = options.name.empty() ? DefaultWorkerName() : options.name;
  TENURE_RETURN_IF_ERROR(ValidateSize("worker name", name.size(), kMaxWorkerNameBytes));
  TENURE_RETURN_IF_ERROR(ValidateName("worker name", name));

  v1::WorkRequest request;
  v1::Hello& hello = *request.mutable_hello();
  hello.set_namespace_(brokers.namespace_name());
  hello.set_worker_id(absl::StrCat(name, "-", absl::Hex(RandomId(), absl::kZeroPad16)));
  for (const auto& [queue, handler] : handlers) hello.add_queues(queue);
  ToProto(options.lease_period, hello.mutable_lease_period());
  TENURE_RETURN_IF_ERROR(Validate(request));
  return std::move(hello);
}

}  // namespace

class WorkerCore {
 public:
  explicit WorkerCore(WorkerOptions options)
      : options_(std::move(options)), brokers_(options_.connection) {}

  void Handle(const std::string& queue, Handler handler) {
    const MutexLock lock(mutex_);
    const std::string quoted = Quoted(queue);
    if (stream_ != nullptr) {
      Log(options_.log, "ignoring the handler of queue " + quoted + ", which came after Run");
    } else if (handler == nullptr) {
      misuse_.Update(absl::InvalidArgumentError("the handler of queue " + quoted + " is empty"));
    } else if (handlers_.contains(queue)) {
      misuse_.Update(absl::InvalidArgumentError("queue " + quoted + " has two handlers"));
    } else {
      handlers_[queue] = std::move(handler);
    }
  }

  absl::Status Run() {
    TENURE_ASSIGN_OR_RETURN(WorkStream* const stream, MakeStream());
    std::optional<StopSignals> signals;
    if (options_.handle_signals) signals.emplace([this] { Stop(); });
    if (absl::Status started = stream->pool().Start(); !started.ok()) End(std::move(started));
    if (!stopping_.stop_requested()) stream->Wake();
    SleepUntil(kNever, stopping_.get_token());
    Drain(*stream);
    return Leave(*stream);
  }

  void Stop() {
    const MutexLock lock(mutex_);
    // Here, so that no handler starts once this has returned.
    if (stream_ != nullptr) stream_->pool().Close();
    if (!stopping_.request_stop()) hurrying_.request_stop();
  }

  WorkerStats stats() const {
    const MutexLock lock(mutex_);
    if (stream_ == nullptr) return {};
    WorkerStats stats = stream_->outbox().stats();
    stats.running = stream_->pool().running();
    stats.stuck = stream_->pool().stuck();
    stats.connected = stream_->connected();
    return stats;
  }

 private:
  absl::StatusOr<WorkStream*> MakeStream() {
    const MutexLock lock(mutex_);
    if (stream_ != nullptr) return absl::FailedPreconditionError("a worker runs only once");
    TENURE_RETURN_IF_ERROR(misuse_);
    TENURE_ASSIGN_OR_RETURN(v1::Hello hello, MakeHello(options_, brokers_, handlers_));
    stream_ = std::make_unique<WorkStream>(brokers_, options_, std::move(hello), handlers_,
                                           [this](absl::Status end) { End(std::move(end)); });
    return stream_.get();
  }

  void End(absl::Status status) {
    const MutexLock lock(mutex_);
    end_.Update(std::move(status));
    for (std::stop_source* stage : {&ended_, &hurrying_, &stopping_}) stage->request_stop();
  }

  void Drain(WorkStream& stream) {
    SlotPool& pool = stream.pool();
    pool.Close();
    stream.Wake();
    std::thread timer([&] {
      const Duration time = options_.drain_time;
      const Instant start = Clock::now();
      SleepUntil(start + std::min(time, kUnremarkableDrain), hurrying_.get_token());
      if (const size_t running = pool.running(); running > 0) {
        Log(options_.log, absl::StrCat("stopping; waiting for ", running, " running task(s)",
                                       time >= kMaxDuration || time == Duration::zero()
                                           ? ""
                                           : " for up to " + DurationText(time)));
      }
      SleepUntil(After(start, time), hurrying_.get_token());
      pool.Interrupt();
    });
    pool.Join();
    hurrying_.request_stop();
    timer.join();
  }

  absl::Status Leave(WorkStream& stream) {
    stream.Leave();
    SleepUntil(Clock::now() + kDeliveryTime, ended_.get_token());
    stream.Close();
    const MutexLock lock(mutex_);
    TENURE_RETURN_IF_ERROR(end_);
    const size_t outcomes = stream.outbox().CountOutcomes();
    if (outcomes == 0) return absl::OkStatus();
    return absl::UnavailableError(absl::StrCat(
        "stopped with ", outcomes,
        " outcome(s) undelivered, whose tasks may run again: ", brokers_.NoAnswer().message()));
  }

  const WorkerOptions options_;
  Brokers brokers_;
  // Fixed once `stream_` is set.
  Handlers handlers_;

  // The stages of a stop: take no more tasks; wait for them no longer; the stream is done.
  std::stop_source stopping_;
  std::stop_source hurrying_;
  std::stop_source ended_;

  mutable Mutex mutex_;
  absl::Status misuse_ ABSL_GUARDED_BY(mutex_);
  absl::Status end_ ABSL_GUARDED_BY(mutex_);
  std::unique_ptr<WorkStream> stream_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace sdk

Worker::Worker(WorkerOptions options)
    : core_(std::make_unique<sdk::WorkerCore>(std::move(options))) {}

Worker::~Worker() = default;

void Worker::Handle(const std::string& queue, Handler handler) {
  core_->Handle(queue, std::move(handler));
}

absl::Status Worker::Run() { return core_->Run(); }

void Worker::Stop() { core_->Stop(); }

WorkerStats Worker::stats() const { return core_->stats(); }

}  // namespace tenure
