// The core of one namespace: commands in, changes and notices out. It does no I/O, reads no clock
// and starts no thread, so the same commands, times and seed always give the same records.
//
// The caller sets the time, gives commands, fires timers and closes the commit. It then stores
// State::TakeChanges(), and only after that acts on the news and on anything that it was told.
#ifndef TENURE_BROKER_CORE_ENGINE_H_
#define TENURE_BROKER_CORE_ENGINE_H_

#include "broker/core/dispatcher.h"
#include "broker/core/group_reaper.h"
#include "broker/core/intake.h"
#include "broker/core/tethers.h"
#include "broker/core/timetable.h"
#include "broker/core/worker_protocol.h"

namespace tenure::broker {

class Engine {
 public:
  // What to tell others once a commit is durable.
  struct News {
    WorkerNotices workers;
    std::vector<ProgressNotice> progress;
    std::vector<GroupNumber> changed_groups;
  };

  // `state` is new or just loaded, and has its time set. `seed` must differ at each load.
  Engine(State& state, uint64_t seed, Duration retention);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  Intake::Progress Submit(Submission& submission, const Prereads& prereads,
                          const Intake::Room& room);

  // Says whether it did: not if the task has ended or doesn't exist.
  bool Cancel(TaskId id);
  void Redrive(const std::vector<TaskMaker::DeadLetter>& letters, const Prereads& prereads);
  // A finished task is being removed, so those that need it can't run.
  void Purged(TaskId id);
  // First ends the task, if that is overdue.
  bool IsUnfinished(TaskId id);

  WorkerProtocol& workers() { return workers_; }
  Completion& completion() { return completion_; }
  Tethers& tethers() { return tethers_; }
  TaskMaker& maker() { return maker_; }
  Dependencies& dependencies() { return dependencies_; }
  GroupTree& groups() { return groups_; }
  Parents& parents() { return parents_; }
  QueueTable& queues() { return queues_; }
  LimitTable& limits() { return limits_; }
  Timetable& timetable() { return timetable_; }
  SessionTable& sessions() { return sessions_; }
  const Bindings& bindings() const { return bindings_; }

  // Acts on a bounded number of the timers that are due. Schedules wait while there is no room.
  void FireTimers(bool has_room);
  // How soon FireTimers and CloseCommit have more to do, if no command comes.
  Duration TimeToNextWork(bool has_room) const;
  // Whether something else is timed on uptime, finely enough that FireTimers needs a steady tick.
  bool NeedsTicks() const;

  // Does what is done once for each commit, such as granting leases.
  News CloseCommit(bool may_lease);

  size_t MemoryBytes() const;

 private:
  Lifecycle::Parts parts() {
    return {state_,        random_, labels_,     groups_,  bindings_,
            dependencies_, agenda_, gatekeeper_, sessions_};
  }

  State& state_;
  Random random_;
  Labels labels_{state_};
  QueueTable queues_{state_};
  LimitTable limits_{state_};
  GroupTree groups_;
  Bindings bindings_{state_, queues_, limits_, groups_};
  Dependencies dependencies_{state_.tasks};
  Agenda agenda_{state_, bindings_, queues_, limits_};
  Gatekeeper gatekeeper_{state_, bindings_, agenda_, queues_, limits_};
  SessionTable sessions_{state_, queues_};
  Lifecycle lifecycle_{parts()};
  GroupReaper reaper_{state_, groups_, lifecycle_};
  TaskMaker maker_{state_, queues_, limits_, groups_, lifecycle_};
  Caps caps_{queues_, maker_};
  Parents parents_{state_, groups_, bindings_, lifecycle_};
  Intake intake_{state_, maker_, caps_, parents_};
  Timetable timetable_{state_, maker_, caps_};
  Completion completion_{state_, bindings_, lifecycle_, maker_};
  WorkerProtocol workers_{state_, sessions_, lifecycle_, completion_};
  Tethers tethers_{state_, lifecycle_};
  Dispatcher dispatcher_;
  bool leasing_ = true;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_ENGINE_H_
