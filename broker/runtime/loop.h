// One namespace's loop: commands, timers, dispatch, commit, effects. It owns no thread and reads no
// clock, and only connects the parts that do the work.
#ifndef TENURE_BROKER_RUNTIME_LOOP_H_
#define TENURE_BROKER_RUNTIME_LOOP_H_

#include <absl/status/statusor.h>

#include <deque>
#include <memory>

#include "broker/runtime/admission.h"
#include "broker/runtime/awaited_tasks.h"
#include "broker/runtime/group_waits.h"
#include "broker/runtime/lookups.h"
#include "broker/runtime/loop_context.h"
#include "broker/runtime/retention.h"
#include "broker/runtime/watchers.h"
#include "broker/runtime/worker_links.h"

namespace tenure::broker {

class Loop {
 public:
  struct Threads {
    // Its jobs must come back through Turn.
    Executor& inbox;
    // Runs jobs in order.
    Executor& committer;
  };

  // Recovers the namespace from its store. Uptime starts at zero.
  static absl::StatusOr<std::unique_ptr<Loop>> Load(std::unique_ptr<Store> store,
                                                    const Environment& environment, Threads threads,
                                                    uint64_t seed);

  // Runs the jobs and all that follows from them. Returns how long the next turn may be put off, if
  // no job comes.
  Duration Turn(Now now, std::deque<Job> jobs);

  // Stops leasing and timers, so that the loop comes to rest.
  void BeginShutdown() { shutting_down_ = true; }
  // Whether it has, with no commit left to finish.
  bool stopped() const { return shutting_down_ && (pipeline_.ready() || pipeline_.failed()); }

  // For jobs. The context's thread-safe part is for anyone.
  const LoopContext& context() const { return context_; }
  Admission& admission() { return admission_; }
  WorkerLinks& workers() { return workers_; }
  AwaitedTasks& awaited() { return awaited_; }
  Lookups& lookups() { return lookups_; }
  GroupWaits& group_waits() { return group_waits_; }
  Watchers& watchers() { return watchers_; }
  Turnstile& turnstile() { return turnstile_; }

 private:
  // What must be in place before the engine can start.
  struct Loaded {
    Loaded(std::unique_ptr<Store> opened, const Environment& environment)
        : store(std::move(opened)),
          archive(*store, environment.caches),
          journal(state, archive, environment.retention.event_time) {}

    std::unique_ptr<Store> store;
    State state;
    Archive archive;
    Journal journal;
  };

  Loop(std::unique_ptr<Loaded> loaded, const Environment& environment, Threads threads,
       uint64_t seed);

  void Commit();
  Duration TimeToNextTurn() const;

  const std::unique_ptr<Loaded> loaded_;
  Engine engine_;
  CommitPipeline pipeline_;
  const LoopContext context_;
  Prereader prereader_{context_};
  Admission admission_{context_, prereader_};
  WorkerLinks workers_{context_, prereader_};
  AwaitedTasks awaited_{context_};
  Lookups lookups_{context_};
  GroupWaits group_waits_{context_};
  Watchers watchers_{context_};
  Turnstile turnstile_{context_, prereader_};
  Retention retention_{context_, turnstile_};
  bool has_room_ = true;
  bool shutting_down_ = false;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_LOOP_H_
