// The submits of one group handle or attempt, which must be sound before it can be called done.
#ifndef TENURE_CLIENT_CPP_SUBMIT_TRAIL_H_
#define TENURE_CLIENT_CPP_SUBMIT_TRAIL_H_

#include <absl/status/status.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "client/cpp/mutex.h"
#include "client/cpp/receipt.h"

namespace tenure::sdk {

// Forgets a submit once it is known to have gone well. Thread-safe.
class SubmitTrail {
 public:
  void Add(const std::shared_ptr<Receipt>& receipt, Receipt::Range places);

  // These wait until every submit is durable or has failed.
  //
  // The first failure that nobody has seen, after which all count as seen.
  absl::Status TakeUnseenFailure();
  // An error if any task can't start while one of its ancestors runs.
  absl::Status CheckNotBlocked();

 private:
  struct Stretch {
    std::shared_ptr<Receipt> receipt;
    Receipt::Range places;
  };

  std::vector<Stretch> Doubtful();

  Mutex mutex_;
  // Oldest first.
  std::deque<Stretch> unchecked_ ABSL_GUARDED_BY(mutex_);
  std::vector<Stretch> troubled_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace tenure::sdk

#endif  // TENURE_CLIENT_CPP_SUBMIT_TRAIL_H_
