// The state behind a Subscription.
#ifndef TENURE_CLIENT_CPP_WATCHER_H_
#define TENURE_CLIENT_CPP_WATCHER_H_

#include <absl/status/status.h>

#include <condition_variable>
#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "client/cpp/either_stop.h"
#include "client/cpp/link.h"
#include "client/cpp/mutex.h"
#include "client/cpp/transport/exchange.h"
#include "tenure/v1/event.pb.h"
#include "tenure/watch.h"

namespace tenure::sdk {

// Has a thread and a connection of its own, and reads a response only when the observer is done
// with the last. So gRPC's flow control holds back this stream and no other. Thread-safe.
class Watcher {
 public:
  Watcher(std::shared_ptr<Link> link, const WatchOptions& options, Observer observer);
  ~Watcher();

  // Call it once. After an error the observer is never called.
  absl::Status Begin();

  // These are Subscription's.
  void Stop() { stop_.RequestStop(); }
  absl::Status Wait(Duration limit);
  std::string cursor() const;

 private:
  // Calls again and again, until the watch is over.
  absl::Status Follow();
  // One call. OK if the broker says that the watch is done.
  absl::Status Attach(Redial& redial);
  void Deliver(v1::WatchResponse& response);
  void Advance(const std::string& cursor);
  void End(const absl::Status& status);
  Instant GiveUpAt() const;
  bool stopped() const { return stop_token_.stop_requested(); }

  const std::shared_ptr<Link> link_;
  const Observer observer_;
  const Instant start_ = Clock::now();
  // By the user, or by the client's end.
  EitherStop stop_;
  const std::stop_token stop_token_ = stop_.token();

  mutable Mutex mutex_;
  std::condition_variable changed_;
  bool begun_ ABSL_GUARDED_BY(mutex_) = false;
  std::string cursor_ ABSL_GUARDED_BY(mutex_);
  std::optional<absl::Status> end_ ABSL_GUARDED_BY(mutex_);

  // The thread's own.
  v1::WatchRequest request_;
  SharedChannel channel_;

  std::thread thread_;
};

}  // namespace tenure::sdk

#endif  // TENURE_CLIENT_CPP_WATCHER_H_
