// What an attempt leaves besides its result: children, follow-ups and a mailbox's state.
#ifndef TENURE_WORKER_OFFSPRING_H_
#define TENURE_WORKER_OFFSPRING_H_

#include <absl/status/status.h>

#include <memory>
#include <string>
#include <string_view>

#include "client/cpp/mutex.h"
#include "tenure/options.h"
#include "tenure/v1/work.pb.h"

namespace tenure::sdk {

class Slot;
struct Origin;

// Made only for an attempt that needs it, and destroyed when that ends. Thread-safe.
class Offspring {
 public:
  explicit Offspring(const Slot& slot);
  ~Offspring();

  // Of the children.
  const std::shared_ptr<Origin>& origin() const { return origin_; }
  // Waits until they are durable, as the report would fence out any still on their way. Fails if a
  // submit has, unknown to the handler.
  absl::Status SettleChildren();

  // These are Context's.
  Input FollowUp(std::string_view queue, std::string_view payload, const TaskOptions& options);
  void SetState(std::string state);

  // Moves the follow-ups and the state into a report. Fails if a follow-up's input had no ID.
  absl::Status MoveInto(v1::Report* report);

 private:
  class SlotParent;

  const std::shared_ptr<SlotParent> parent_;
  const std::shared_ptr<Origin> origin_;

  Mutex mutex_;
  v1::Report additions_ ABSL_GUARDED_BY(mutex_);
  absl::Status status_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace tenure::sdk

#endif  // TENURE_WORKER_OFFSPRING_H_
