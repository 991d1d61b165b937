// Runs the sweeper in the background.
#ifndef TENURE_BROKER_RUNTIME_RETENTION_H_
#define TENURE_BROKER_RUNTIME_RETENTION_H_

#include <string>
#include <vector>

#include "broker/journal/sweeper.h"
#include "broker/runtime/turnstile.h"

namespace tenure::broker {

// Used on the loop's thread.
class Retention {
 public:
  Retention(const LoopContext& context, Turnstile& turnstile)
      : context_(context), turnstile_(turnstile) {}

  // Starts a sweep if one is due.
  void Advance();
  Uptime NextDue() const { return next_sweep_; }

 private:
  void FindMarks();
  void Plan(SweepGoal goal, std::vector<ExpiryMark> marks);
  void Commit(Sweep sweep);
  void Finish(Duration pause);

  const LoopContext& context_;
  Turnstile& turnstile_;
  // Uptime::max() while a sweep is under way.
  Uptime next_sweep_;
  std::string cursor_;
  Uptime cursor_expires_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_RETENTION_H_
