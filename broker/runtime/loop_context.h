// What the parts of one namespace's loop work with.
#ifndef TENURE_BROKER_RUNTIME_LOOP_CONTEXT_H_
#define TENURE_BROKER_RUNTIME_LOOP_CONTEXT_H_

#include "broker/core/engine.h"
#include "broker/core/state.h"
#include "broker/journal/archive.h"
#include "broker/journal/journal.h"
#include "broker/runtime/commit_pipeline.h"
#include "broker/runtime/environment.h"
#include "broker/runtime/executor.h"

namespace tenure::broker {

struct LoopContext {
  // Runs `read()` on a reader's thread, and then `then(result)` on the loop's. The read sees at
  // least the commits that are durable now.
  template <typename Reader, typename Then>
  void Read(Reader read, Then then) const {
    environment.readers.Post([this, read = std::move(read), then = std::move(then)]() mutable {
      loop.Post([result = read(), then = std::move(then)]() mutable { then(std::move(result)); });
    });
  }

  // The same, but the read sees all that the state holds now. Call these two on the loop's thread.
  template <typename Reader, typename Then>
  void ReadAfterCommit(Reader read, Then then) const {
    pipeline.AfterCommit([this, read = std::move(read), then = std::move(then)]() mutable {
      Read(std::move(read), std::move(then));
    });
  }

  // Runs the job on the loop's thread once all that the state holds now is durable.
  void ResumeAfterCommit(Job job) const {
    pipeline.AfterCommit([this, job = std::move(job)]() mutable { loop.Post(std::move(job)); });
  }

  // Only for the loop's thread.
  State& state;
  Engine& engine;
  Journal& journal;
  CommitPipeline& pipeline;

  // For any thread.
  const Environment& environment;
  Archive& archive;
  Executor& loop;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_LOOP_CONTEXT_H_
