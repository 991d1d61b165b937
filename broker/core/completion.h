// Acts on what a worker says of an attempt: its progress, and its end with all that commits with
// it.
#ifndef TENURE_BROKER_CORE_COMPLETION_H_
#define TENURE_BROKER_CORE_COMPLETION_H_

#include <memory>
#include <vector>

#include "broker/core/lifecycle.h"
#include "broker/core/task_maker.h"
#include "tenure/v1/work.pb.h"

namespace tenure::broker {

// News for watchers, which isn't stored.
struct ProgressNotice {
  TaskId task;
  uint32_t attempt;
  stored::Label label;
  std::shared_ptr<const v1::Progress> progress;
};

// Each task given to it has a lease, which is the reporting worker's.
class Completion {
 public:
  Completion(State& state, const Bindings& bindings, Lifecycle& lifecycle, TaskMaker& maker)
      : state_(state), bindings_(bindings), lifecycle_(lifecycle), maker_(maker) {}

  // As TaskMaker's, for the request's follow-ups.
  std::vector<TaskId> FindMissingInputs(const v1::WorkRequest& request,
                                        const Prereads& prereads) const;

  // May take the report's contents. Its follow-ups must last until the commit is sealed.
  void Finish(TaskNumber task, v1::Report& report, const Prereads& prereads);

  // While this is an error, an attempt that would leave more tasks than it ends fails with it.
  void SetShortage(absl::Status shortage) { shortage_ = std::move(shortage); }

  void NoteProgress(TaskNumber task, const v1::Progress& progress);
  std::vector<ProgressNotice> TakeProgress() { return std::exchange(progress_, {}); }

 private:
  absl::Status CommitEffects(TaskRef task, v1::Report& report, const Prereads& prereads);

  State& state_;
  const Bindings& bindings_;
  Lifecycle& lifecycle_;
  TaskMaker& maker_;
  std::vector<ProgressNotice> progress_;
  absl::Status shortage_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_COMPLETION_H_
