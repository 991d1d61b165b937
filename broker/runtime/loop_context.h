// What the parts of one namespace's loop work with.
#ifndef TENURE_BROKER_RUNTIME_LOOP_CONTEXT_H_
#define TENURE_BROKER_RUNTIME_LOOP_CONTEXT_H_

#include "broker/core/engine.h"
#include "broker/core/state.h"
#include "broker/journal/archive.h"
#include "broker/runtime/commit_pipeline.h"
#include "broker/runtime/environment.h"
#include "broker/runtime/executor.h"

namespace tenure::broker {

struct LoopContext {
  // Only for the loop's thread.
  State& state;
  Engine& engine;
  CommitPipeline& pipeline;

  // For any thread.
  const Environment& environment;
  Archive& archive;
  Executor& loop;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_LOOP_CONTEXT_H_
