// A client's Await stream: fetches the outcomes of many tasks in few messages.
#ifndef TENURE_CLIENT_CPP_AWAITER_H_
#define TENURE_CLIENT_CPP_AWAITER_H_

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <absl/types/span.h>

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "client/cpp/mutex.h"
#include "client/cpp/patience.h"
#include "client/cpp/transport/stream.h"
#include "tenure/task.h"

namespace tenure::sdk {

// Thread-safe. Subscriptions last through any outage, unless no broker was ever reached.
class Awaiter : private Protocol {
 public:
  struct Subscription {
    std::string task_id;
    // Runs exactly once, with no lock held.
    Task::DoneFunction done;
  };

  Awaiter(Brokers& brokers, const Patience& patience);

  // Moves from `subscriptions`.
  void Subscribe(absl::Span<Subscription> subscriptions);

  // Fails every subscription, and each later one.
  void Close();

 private:
  using Callbacks = absl::InlinedVector<Task::DoneFunction, 1>;

  Plan Tick(Instant now) override;
  void OnOpen() override;
  std::optional<Outgoing> NextRequest() override;
  void OnResponse(std::shared_ptr<google::protobuf::MessageLite> message) override;
  void OnClose(const absl::Status& status) override;

  void Deliver(const std::string& task_id, const absl::StatusOr<Outcome>& outcome);
  void FailAll(const absl::Status& status);

  Brokers& brokers_;
  const Patience& patience_;

  Mutex mutex_;
  absl::flat_hash_map<std::string, Callbacks> waiting_ ABSL_GUARDED_BY(mutex_);
  // The keys of `waiting_` that the current call has not been told.
  std::deque<std::string> unsent_ ABSL_GUARDED_BY(mutex_);
  Instant waiting_since_ ABSL_GUARDED_BY(mutex_);
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;

  // The stream's thread's own.
  absl::Status last_error_;

  Stream stream_;
};

}  // namespace tenure::sdk

#endif  // TENURE_CLIENT_CPP_AWAITER_H_
