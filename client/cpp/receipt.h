// The state behind the Tasks of one submit request.
#ifndef TENURE_CLIENT_CPP_RECEIPT_H_
#define TENURE_CLIENT_CPP_RECEIPT_H_

#include <absl/container/node_hash_map.h>
#include <absl/status/statusor.h>

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "client/cpp/failure_ledger.h"
#include "client/cpp/link.h"
#include "client/cpp/mutex.h"
#include "tenure/task.h"
#include "tenure/v1/broker.pb.h"

namespace tenure::sdk {

// A Task is a receipt and a place in it, so a submit allocates nothing of its own. It holds no
// payloads. Thread-safe; the methods that take a place are Task's of the same name.
class Receipt : public std::enable_shared_from_this<Receipt> {
 public:
  // The tasks at places [begin, end) have no ID.
  struct Failure {
    uint32_t begin;
    uint32_t end;
    absl::Status status;
    // Null if no ledger counts them.
    std::shared_ptr<FailureLedger::Unseen> unseen;
  };

  struct Range {
    uint32_t begin;
    uint32_t end;
  };

  explicit Receipt(std::shared_ptr<Link> link) : link_(std::move(link)) {}
  // Of tasks that were submitted earlier.
  static std::shared_ptr<Receipt> OfExisting(std::shared_ptr<Link> link,
                                             const std::vector<std::string>& task_ids);

  // Call it once, with no lock held. `response` may be null if `failures` covers every place.
  void Settle(std::shared_ptr<const v1::SubmitBatchesResponse> response,
              std::vector<Failure> failures);

  absl::StatusOr<std::string> Id(uint32_t place);
  absl::StatusOr<bool> Created(uint32_t place);
  absl::StatusOr<Outcome> Wait(uint32_t place, Duration limit, const std::stop_token& stop);
  void Watch(uint32_t place);
  void OnDone(uint32_t place, Task::DoneFunction done);
  absl::StatusOr<TaskInfo> Cancel(uint32_t place);

  // These never wait.
  bool settled();
  // Whether any task has failed to be submitted, or is blocked by an ancestor.
  bool troubled();
  // Whether the outcome is here.
  bool knows(uint32_t place);

  // These are SubmitTrail's.
  absl::Status TakeUnseenFailure(Range places);
  absl::Status CheckNotBlocked(Range places);

 private:
  struct Watched {
    std::optional<absl::StatusOr<Outcome>> outcome;
    int waiters = 0;
  };
  struct Listener {
    uint32_t place;
    // Empty for a Watch, which doesn't show the user a failure by itself.
    Task::DoneFunction done;
  };

  // Needs the receipt settled. A failure is then `seen`, or not.
  absl::StatusOr<std::string> IdLocked(uint32_t place, bool seen)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status CheckNotBlockedLocked(Range places) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Listen(Listener listener);
  void Subscribe(absl::Span<Listener> listeners);
  void Keep(uint32_t place, const absl::StatusOr<Outcome>& outcome);

  const std::shared_ptr<Link> link_;

  Mutex mutex_;
  std::condition_variable changed_;
  bool settled_ ABSL_GUARDED_BY(mutex_) = false;
  std::shared_ptr<const v1::SubmitBatchesResponse> response_ ABSL_GUARDED_BY(mutex_);
  std::vector<Failure> failures_ ABSL_GUARDED_BY(mutex_);
  std::vector<bool> seen_ ABSL_GUARDED_BY(mutex_);
  // Those that came before the IDs did.
  std::vector<Listener> early_listeners_ ABSL_GUARDED_BY(mutex_);
  absl::node_hash_map<uint32_t, Watched> watched_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace tenure::sdk

#endif  // TENURE_CLIENT_CPP_RECEIPT_H_
