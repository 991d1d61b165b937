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

#include "client/cpp/mutex.h"
#include "client/cpp/transport/stream.h"
#include "tenure/context.h"
#include "tenure/v1/work.pb.h"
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
class SlotPool {
 public:
  SlotPool(int slots, const Handlers& handlers, Outbox& outbox, Stream& stream);

  // RESOURCE_EXHAUSTED if the threads can't be made.
  absl::Status Start();
  // Waits for the handlers to return. Close first.
  void Join();

  // The leases start at the next Tick.
  void Add(const std::shared_ptr<const v1::WorkResponse>& response, Instant now);
  // Returns how many leases were lost.
  size_t Stop(const google::protobuf::RepeatedPtrField<v1::Stop>& stops);
  // Signals expired attempts and hands back stale leases. Returns when to call it again; if that
  // changes, the pool wakes the stream.
  Instant Tick(Instant now);

  // Starts no more handlers: hands back the leases that wait, and any that come.
  void Close();
  // Tells every running handler that the worker is shutting down.
  void Interrupt();

  v1::Credit credit() const;
  // A lease leaves here only after it is in the outbox, so ask the pool first and none is missed.
  void AppendTokens(std::vector<uint64_t>* tokens) const;
  size_t running() const;

 private:
  struct Runner {
    Slot slot;
    std::condition_variable wake;
    std::thread thread;
    Duration handler_time{0};
    // Written only under the pool's mutex.
    bool busy = false;
    bool called = false;
    std::atomic<bool> lost = false;
  };
  // Stop tokens to trigger when it is destroyed. Declare it before taking the lock.
  class Signals;

  void Work(Runner& runner);
  // Ends the runner's last attempt, and waits to begin its next. False when the pool has closed.
  bool Take(Runner& runner, Instant now, bool* more_waiting);
  void Release(Runner& runner) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool NeedsRunner() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // The idle runner to notify, if one is needed.
  Runner* CallRunner() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void HandBackAllBut(size_t kept) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void SignalExpired(Instant now, Signals& signals) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Handlers& handlers_;
  Outbox& outbox_;
  Stream& stream_;
  std::vector<Runner> runners_;

  mutable Mutex mutex_;
  std::deque<HeldLease> waiting_ ABSL_GUARDED_BY(mutex_);
  // The latest to go idle is called first, as its cache is warm.
  std::vector<Runner*> idle_ ABSL_GUARDED_BY(mutex_);
  // One has been called and has not woken yet.
  bool calling_ ABSL_GUARDED_BY(mutex_) = false;
  // The latest to begin an attempt, while that lasts.
  Runner* leader_ ABSL_GUARDED_BY(mutex_) = nullptr;
  size_t running_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t running_lost_ ABSL_GUARDED_BY(mutex_) = 0;
  // No running attempt expires before this. One time for all spares a timer for each.
  Instant next_expiry_ ABSL_GUARDED_BY(mutex_) = kNever;
  Pace pace_ ABSL_GUARDED_BY(mutex_);
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
  // Written only under the mutex. While it is true, a Tick is due within a millisecond.
  std::atomic<bool> solo_ = false;
};

}  // namespace tenure::sdk

#endif  // TENURE_WORKER_SLOT_POOL_H_
