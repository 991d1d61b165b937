// Somewhere to run work later. The loop knows threads only through this.
#ifndef TENURE_BROKER_RUNTIME_EXECUTOR_H_
#define TENURE_BROKER_RUNTIME_EXECUTOR_H_

#include <absl/functional/any_invocable.h>

namespace tenure::broker {

using Job = absl::AnyInvocable<void()>;

class Executor {
 public:
  virtual ~Executor() = default;

  // Thread-safe, and never runs the job before it returns. Once the executor has stopped, the job
  // is dropped.
  virtual void Post(Job job) = 0;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_EXECUTOR_H_
