// A call's replies, which leave in the order of their requests whenever they become ready.
#ifndef TENURE_BROKER_SERVICE_REPLIES_H_
#define TENURE_BROKER_SERVICE_REPLIES_H_

#include <absl/synchronization/mutex.h>

#include <deque>
#include <optional>

#include "broker/runtime/outgoing.h"

namespace tenure::broker {

// Thread-safe.
class Replies {
 public:
  enum class Ticket : uint64_t {};

  explicit Replies(Wake wake) : wake_(std::move(wake)) {}

  // Keeps a place for the reply to a request of that size.
  Ticket Reserve(size_t request_bytes);
  void Fill(Ticket ticket, Outgoing reply);
  void Send(Outgoing reply) { Fill(Reserve(0), std::move(reply)); }
  // Goes ahead of all replies, and replaces an earlier aside that hasn't left.
  void SendAside(Outgoing aside);

  Outgoing Pull();

  // Whether so much is unanswered that the caller must wait.
  bool full() const;

 private:
  struct Place {
    size_t request_bytes;
    std::optional<Outgoing> reply;
  };

  const Wake wake_;
  mutable absl::Mutex mutex_;
  std::deque<Place> places_ ABSL_GUARDED_BY(mutex_);
  std::optional<Outgoing> aside_ ABSL_GUARDED_BY(mutex_);
  uint64_t pulled_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t unanswered_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_SERVICE_REPLIES_H_
