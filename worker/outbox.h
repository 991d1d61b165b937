// The reports that a broker has not yet confirmed.
#ifndef TENURE_WORKER_OUTBOX_H_
#define TENURE_WORKER_OUTBOX_H_

#include <absl/container/flat_hash_set.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "client/cpp/mutex.h"
#include "tenure/v1/work.pb.h"
#include "tenure/worker.h"

namespace tenure::sdk {

// Gathers reports into serialized WorkRequests, and keeps them through outages. There is no timer:
// a message may go while few are unconfirmed, or once it is full. Thread-safe.
class Outbox {
 public:
  enum class Urgency { kCannotSend, kCanSend, kFull };

  // Returns whether the stream has something to pull.
  Urgency Add(const v1::Report& report);
  void AddNotStarted(uint64_t token);
  // Counts an outcome that is not worth sending, as its lease is known to be lost.
  void CountRefused();

  // The next message for the current call, or null. With `even_partial`, it doesn't wait for more.
  std::shared_ptr<const std::string> Next(bool even_partial);
  void Confirm(const v1::WorkResponse& response);
  // Starts a new call, on which everything is sent again.
  void Rewind();

  void AppendTokens(std::vector<uint64_t>* tokens) const;
  bool all_sent() const;
  bool empty() const;
  // Those that are not hand-backs.
  size_t CountOutcomes() const;
  // Fills in what the outbox counts.
  WorkerStats stats() const;

 private:
  struct Entry {
    uint64_t token;
    bool hand_back;
  };
  struct Message {
    std::shared_ptr<std::string> body = std::make_shared<std::string>();
    std::vector<Entry> entries;
    // It takes no more reports.
    bool sealed = false;
  };

  Urgency UrgencyLocked() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  mutable Mutex mutex_;
  // Oldest first. The first `sent_` have gone out on the current call.
  std::deque<Message> messages_ ABSL_GUARDED_BY(mutex_);
  size_t sent_ ABSL_GUARDED_BY(mutex_) = 0;
  // Reports of the current call that have left `messages_`.
  uint64_t forgotten_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::flat_hash_set<uint64_t> refused_ ABSL_GUARDED_BY(mutex_);
  WorkerStats stats_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace tenure::sdk

#endif  // TENURE_WORKER_OUTBOX_H_
