// What one Await stream has yet to send. It reads finished tasks from the store as they go out.
#ifndef TENURE_BROKER_RUNTIME_OUTCOME_FEED_H_
#define TENURE_BROKER_RUNTIME_OUTCOME_FEED_H_

#include <absl/synchronization/mutex.h>

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "broker/runtime/loop_context.h"
#include "broker/runtime/outgoing.h"
#include "tenure/v1/broker.pb.h"

namespace tenure::broker {

// Thread-safe.
class OutcomeFeed : public std::enable_shared_from_this<OutcomeFeed> {
 public:
  // A task that has ended, or doesn't exist.
  struct Answer {
    std::string id_text;
    // How it has just ended; or else what memory knows of it; or neither, if the text is no ID.
    std::optional<stored::Step> end;
    std::unique_ptr<TaskSnapshot> snapshot;
  };

  OutcomeFeed(const LoopContext& context, Wake wake) : context_(context), wake_(std::move(wake)) {}

  // The caller has named this many more tasks. Returns how many are unanswered now.
  size_t Expect(size_t count);
  // The caller will name no more, so the feed ends with its last answer.
  void ExpectNoMore();

  // The answers' commit must be durable.
  void Deliver(std::vector<Answer> answers);
  Outgoing Pull();

 private:
  std::shared_ptr<v1::AwaitResponse> PackKnown() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void StartReading() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Read();
  std::optional<Answer> TakeUnread();

  const LoopContext& context_;
  const Wake wake_;

  absl::Mutex mutex_;
  // Answers that need no read, those that do, and the message that the last read made.
  std::deque<Answer> known_ ABSL_GUARDED_BY(mutex_);
  std::deque<Answer> unread_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<v1::AwaitResponse> read_ ABSL_GUARDED_BY(mutex_);
  bool reading_ ABSL_GUARDED_BY(mutex_) = false;
  size_t known_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t unanswered_ ABSL_GUARDED_BY(mutex_) = 0;
  bool expecting_ ABSL_GUARDED_BY(mutex_) = true;
  absl::Status failure_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_OUTCOME_FEED_H_
