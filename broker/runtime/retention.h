// Runs the sweeper in the background, one sweep at a time.
#ifndef TENURE_BROKER_RUNTIME_RETENTION_H_
#define TENURE_BROKER_RUNTIME_RETENTION_H_

#include <string>

#include "broker/journal/journal.h"
#include "broker/runtime/loop_context.h"

namespace tenure::broker {

// Used on the loop's thread.
class Retention {
 public:
  Retention(const LoopContext& context, const Store& store, Journal& journal)
      : context_(context), store_(store), journal_(journal) {}

  // Starts a sweep if one is due.
  void Advance();
  Uptime NextDue() const;

 private:
  void Commit(Sweep sweep);

  const LoopContext& context_;
  const Store& store_;
  Journal& journal_;
  // Uptime::max() while a sweep is under way.
  Uptime next_sweep_;
  std::string cursor_;
  Uptime cursor_expires_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_RETENTION_H_
