// The threads that run handlers, and the leases that wait for them.
#ifndef TENURE_WORKER_SLOT_POOL_H_
#define TENURE_WORKER_SLOT_POOL_H_

#include <absl/container/flat_hash_map.h>
#include <absl/status/status.h>

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "client/cpp/log.h"
#include "client/cpp/mutex.h"
#include "client/cpp/transport/stream.h"
#include "tenure/context.h"
#include "tenure/v1/work.pb.h"
#include "tenure/worker.h"
#include "worker/outbox.h"
#include "worker/pace.h"
#include "worker/slot.h"

namespace tenure::sdk {

using Handlers = absl::flat_hash_map<std::string, Handler>;

// Every lease that comes in leaves as a report in the outbox, unless it is lost. Thread-safe, but
// Add, Stop and Tick are for the stream's thread, which sends what they put in the outbox.
//
// Threads are woken one by another, as long as leases wait. But while handlers are quicker than a
// wake-up, the pool runs *solo*: one thread works through the leases and reports them together, and
// Tick checks each millisecond that it hasn't met a slow one.
//
// There is a thread for each slot, and one more for each handler that waits for a child.
class SlotPool {
 public:
  SlotPool(const WorkerOptions& options, const Handlers& handlers, Outbox& outbox,
           ProgressBoard& progress, Stream& stream);

  // RESOURCE_EXHAUSTED if the threads can't be made.
  absl::Status Start();
  // Waits for the handlers to return. Close first.
  void Join();

  // The leases start at the next Tick.
  void Add(const std::shared_ptr<const v1::WorkResponse>& response, Instant now);
  // Returns how many leases were lost.
  size_t Stop(const google::protobuf::RepeatedPtrField<v1::Stop>& stops);
  // A broker has renewed the leases at some time after `sent_at`.
  void NoteRenewed(Instant sent_at);
  // Signals expired attempts, logs stuck ones and hands back stale leases. Returns when to call it
  // again; if that changes, the pool wakes the stream.
  Instant Tick(Instant now);

  // Starts no more handlers: hands back the leases that wait, and any that come.
  void Close();
  // Tells every running handler that the worker is shutting down.
  void Interrupt();

  // These are Parent's, for the attempt with this lease token.
  absl::Status Park(size_t slot_number, uint64_t token);
  void Resume(size_t slot_number, uint64_t token, const std::stop_token& stop);

  v1::Credit credit() const;
  // A lease leaves here only after it is in the outbox, so ask the pool first and none is missed.
  void AppendTokens(std::vector<uint64_t>* tokens) const;
  size_t running() const;
  size_t stuck() const;

 private:
  struct Runner {
    // Only an active handler fills a slot. A resuming one is first in line for the next.
    enum class State { kIdle, kActive, kParked, kResuming };

    Runner(const Facilities& facilities, size_t number) : slot(facilities, number) {}

    bool busy() const { return state != State::kIdle; }
    bool holds(uint64_t token) const { return busy() && slot.token() == token; }

    Slot slot;
    std::condition_variable wake;
    std::thread thread;
    Duration handler_time{0};
    // Written only under the pool's mutex.
    State state = State::kIdle;
    // How many of the handler's threads are waiting for a child.
    int waits = 0;
    Instant parked_at;
    Duration parked_time{0};
    bool stuck = false;
    // The attempt must not start.
    bool too_late = false;
    bool called = false;
    std::atomic<bool> lost = false;
  };
  // Stop tokens to trigger and lines to log when it is destroyed. Declare it before taking the
  // lock.
  class Signals;

  absl::Status AddRunner() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Work(Runner& runner);
  // Ends the runner's last attempt, and waits to begin its next. False when the pool has closed.
  bool Take(Runner& runner, Instant now, bool* more_waiting);
  void Release(Runner& runner) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void SetState(Runner& runner, Runner::State state) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  size_t FreeSlots() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool NeedsRunner() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // The idle runner to notify, if one is needed.
  Runner* CallRunner() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void HandBackAllBut(size_t kept) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Signal(Runner& runner, StopReason reason, Signals& signals)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void NoteStuck(Instant now, Signals& signals) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Stops, and later kills, the exclusive attempts whose leases are not being renewed. Returns when
  // the next of those steps is due.
  Instant GuardExclusive(Instant now, Signals& signals) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void SignalExpired(Instant now, Signals& signals) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const WorkerOptions& options_;
  const size_t slots_;
  const Handlers& handlers_;
  Outbox& outbox_;
  Stream& stream_;
  // For children, and for inputs that a lease leaves out. It connects on first use.
  Client client_;
  const Facilities facilities_;

  mutable Mutex mutex_;
  std::deque<Runner> runners_ ABSL_GUARDED_BY(mutex_);
  std::deque<HeldLease> waiting_ ABSL_GUARDED_BY(mutex_);
  // The latest to go idle is called first, as its cache is warm.
  std::vector<Runner*> idle_ ABSL_GUARDED_BY(mutex_);
  // One has been called and has not woken yet.
  bool calling_ ABSL_GUARDED_BY(mutex_) = false;
  // The latest to begin an attempt, while that lasts.
  Runner* leader_ ABSL_GUARDED_BY(mutex_) = nullptr;
  // Runners in each state.
  size_t active_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t parked_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t resuming_ ABSL_GUARDED_BY(mutex_) = 0;
  std::condition_variable slot_freed_;
  size_t stuck_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t running_lost_ ABSL_GUARDED_BY(mutex_) = 0;
  // No running attempt expires before this. One time for all spares a timer for each.
  Instant next_expiry_ ABSL_GUARDED_BY(mutex_) = kNever;
  // The same for becoming stuck.
  Instant next_stuck_ ABSL_GUARDED_BY(mutex_) = kNever;
  // No exclusive lease may run from then on.
  Instant exclusive_until_ ABSL_GUARDED_BY(mutex_);
  Pace pace_ ABSL_GUARDED_BY(mutex_);
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
  // Written only under the mutex. While it is true, a Tick is due within a millisecond.
  std::atomic<bool> solo_ = false;
};

class SlotPool::Signals {
 public:
  explicit Signals(const LogFunction& log) : log_(log) {}
  ~Signals() {
    for (std::stop_source& source : sources) source.request_stop();
    for (const std::string& line : lines) Log(log_, line);
  }

  std::vector<std::stop_source> sources;
  std::vector<std::string> lines;

 private:
  const LogFunction& log_;
};

}  // namespace tenure::sdk

#endif  // TENURE_WORKER_SLOT_POOL_H_
