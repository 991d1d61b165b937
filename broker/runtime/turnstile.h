// Lets one job at a time work on finished tasks. A sweep, a purge or a redrive reads the store,
// plans and commits, and no other may change those tasks between its read and its commit.
#ifndef TENURE_BROKER_RUNTIME_TURNSTILE_H_
#define TENURE_BROKER_RUNTIME_TURNSTILE_H_

#include <deque>
#include <optional>
#include <utility>

#include "broker/runtime/prereading.h"

namespace tenure::broker {

// Used on the loop's thread.
class Turnstile {
 public:
  Turnstile(const LoopContext& context, Prereader& prereader)
      : context_(context), prereader_(prereader) {}

  // The job runs in its turn, and must lead to one Leave.
  void Enter(Job job) {
    waiting_.push_back(std::move(job));
    if (!std::exchange(occupied_, true)) Admit();
  }

  // For the job that is in, until it leaves.
  Prereading& reading() { return reading_ ? *reading_ : reading_.emplace(prereader_); }

  // Once the open commit is durable, lets the next job in, and then runs `then`.
  void Leave(Job then) {
    reading_.reset();
    context_.ResumeAfterCommit([this, then = std::move(then)]() mutable {
      occupied_ = !waiting_.empty();
      if (occupied_) Admit();
      then();
    });
  }

 private:
  void Admit() {
    Job job = std::move(waiting_.front());
    waiting_.pop_front();
    job();
  }

  const LoopContext& context_;
  Prereader& prereader_;
  std::optional<Prereading> reading_;
  std::deque<Job> waiting_;
  bool occupied_ = false;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_TURNSTILE_H_
