// Makes sure that a failed submit is never silent.
#ifndef TENURE_CLIENT_CPP_FAILURE_LEDGER_H_
#define TENURE_CLIENT_CPP_FAILURE_LEDGER_H_

#include <absl/status/status.h>

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "client/cpp/mutex.h"

namespace tenure::sdk {

// Counts failed submits by cause, in bounded memory. Thread-safe.
class FailureLedger {
 public:
  // How many tasks of one cause nobody has looked at. Whoever shows one to a user subtracts it.
  using Unseen = std::atomic<size_t>;

  std::shared_ptr<Unseen> Add(const absl::Status& status, size_t tasks);

  // Each empties the ledger. The first gives the earliest error with the number of all, and the
  // second a line for each cause that has unseen tasks.
  absl::Status TakeSummary();
  std::vector<std::string> TakeUnseen();

 private:
  struct Cause {
    absl::Status status;
    size_t tasks = 0;
    std::shared_ptr<Unseen> unseen = std::make_shared<Unseen>(0);
  };

  std::vector<Cause> Take();

  Mutex mutex_;
  std::vector<Cause> causes_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace tenure::sdk

#endif  // TENURE_CLIENT_CPP_FAILURE_LEDGER_H_
