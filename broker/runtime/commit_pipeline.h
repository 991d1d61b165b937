// Group commit, and the gate that holds every reply back until its commit is durable.
//
// One commit syncs while the loop builds the next. There is no timer: the next is sealed as soon as
// the last is done, so commits are small when the broker is idle and large when it is busy.
#ifndef TENURE_BROKER_RUNTIME_COMMIT_PIPELINE_H_
#define TENURE_BROKER_RUNTIME_COMMIT_PIPELINE_H_

#include <optional>
#include <vector>

#include "broker/journal/journal.h"
#include "broker/runtime/environment.h"
#include "broker/runtime/executor.h"
#include "broker/store/store.h"

namespace tenure::broker {

// Used on the loop's thread.
class CommitPipeline {
 public:
  // `committer` runs jobs in order. `durable` is the last commit that the store holds.
  CommitPipeline(Store& store, Archive& archive, const Environment& environment, Executor& loop,
                 Executor& committer, CommitNumber durable)
      : store_(store),
        archive_(archive),
        environment_(environment),
        loop_(loop),
        committer_(committer),
        durable_(durable) {}

  // Runs `effect` on the committer's thread, in order, once all that the state holds now is
  // durable. After a failed commit no effect runs.
  void AfterCommit(Job effect) { effects_.push_back(std::move(effect)); }

  // Whether the open commit may be sealed. Never again after a failure.
  bool ready() const { return !syncing_; }
  bool failed() const { return failed_; }
  CommitNumber durable() const { return durable_; }

  // Call when ready. Stores the commit, if there is one, and then runs the waiting effects.
  void Release(std::optional<SealedCommit> commit);

 private:
  bool Sync(SealedCommit& commit);

  Store& store_;
  Archive& archive_;
  const Environment& environment_;
  Executor& loop_;
  Executor& committer_;
  CommitNumber durable_;
  bool syncing_ = false;
  bool failed_ = false;
  std::vector<Job> effects_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_COMMIT_PIPELINE_H_
