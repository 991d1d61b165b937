// The core of one namespace: commands in, changes and notices out. It does no I/O, reads no clock
// and starts no thread, so the same commands, times and seed always give the same records.
//
// The caller sets the time, gives commands, fires timers and dispatches. It then stores
// State::TakeChanges(), and only after that acts on the notices and on anything that it was told.
#ifndef TENURE_BROKER_CORE_ENGINE_H_
#define TENURE_BROKER_CORE_ENGINE_H_

#include "broker/core/dispatcher.h"
#include "broker/core/intake.h"
#include "broker/core/lifecycle.h"
#include "broker/core/queue_table.h"
#include "broker/core/schedule.h"
#include "broker/core/session_table.h"
#include "broker/core/state.h"
#include "broker/core/task_snapshot.h"
#include "broker/core/tethers.h"
#include "broker/core/worker_protocol.h"

namespace tenure::broker {

class Engine {
 public:
  // `state` is new or just loaded, and has its time set. `seed` must differ at each load.
  Engine(State& state, uint64_t seed);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  bool IsAnswered(const Submission& submission) const { return intake_.IsAnswered(submission); }
  absl::StatusOr<stored::Receipt> Submit(const Submission& submission);

  // Does nothing to a task that has ended or doesn't exist.
  void Cancel(TaskId id);

  bool IsUnfinished(TaskId id) const;
  TaskSnapshot Snapshot(TaskId id) const;

  WorkerProtocol& workers() { return workers_; }
  Tethers& tethers() { return tethers_; }

  // Acts on a bounded number of the timers that are due.
  void FireTimers();
  WallTime NextDue() const { return schedule_.NextDue(); }
  // Whether something is timed on uptime, finely enough that FireTimers needs a steady tick.
  bool NeedsTicks() const;

  void Dispatch() { dispatcher_.Dispatch(); }
  WorkerNotices TakeNotices() { return sessions_.TakeNotices(); }

 private:
  State& state_;
  Random random_;
  QueueTable queues_;
  Schedule schedule_;
  SessionTable sessions_;
  Lifecycle lifecycle_;
  Intake intake_;
  Dispatcher dispatcher_;
  WorkerProtocol workers_;
  Tethers tethers_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_ENGINE_H_
