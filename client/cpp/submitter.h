// A client's submit stream: coalesces batches into requests, and resends them until answered.
#ifndef TENURE_CLIENT_CPP_SUBMITTER_H_
#define TENURE_CLIENT_CPP_SUBMITTER_H_

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/cpp/failure_ledger.h"
#include "client/cpp/link.h"
#include "client/cpp/mutex.h"
#include "client/cpp/receipt.h"
#include "client/cpp/transport/stream.h"
#include "tenure/v1/broker.pb.h"

namespace tenure::sdk {

// There is no linger timer. A request is sent at once while few are unanswered, and otherwise
// gathers batches until an answer comes or it is full. Thread-safe.
class Submitter : private Protocol {
 public:
  // Where a batch's first task is. The others follow it.
  struct Place {
    std::shared_ptr<Receipt> receipt;
    uint32_t index;
  };

  Submitter(std::shared_ptr<Link> link, FailureLedger& failures);

  // `one_batch` has a valid batch and no other field. Waits while the window is full.
  Place Add(const v1::SubmitBatchesRequest& one_batch);

  // Fails a batch without sending it.
  Place Refuse(uint32_t tasks, const absl::Status& cause);

  // Waits until every earlier batch is answered or given up, and any failure is in the ledger.
  void Flush();

  // Flushes and closes the stream. Later batches are refused.
  void Close();

 private:
  struct Request {
    std::shared_ptr<Receipt> receipt;
    uint64_t sequence = 0;
    Instant created;
    // The serialized batches.
    std::shared_ptr<std::string> body;
    // For each batch, the place after its last task.
    std::vector<uint32_t> batch_ends;
    // It takes no more batches.
    bool sealed = false;
    int sends = 0;
    Instant first_sent;

    uint32_t tasks() const { return batch_ends.empty() ? 0 : batch_ends.back(); }
  };

  Plan Tick(Instant now) override;
  void OnOpen() override;
  std::optional<Outgoing> NextRequest() override;
  void OnResponse(std::shared_ptr<google::protobuf::MessageLite> message) override;
  void OnClose(const absl::Status& status) override;

  // The request that a batch should join, or null if the window has no room for it.
  Request* RequestFor(size_t bytes, uint32_t tasks) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool CanSend() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  Instant GiveUpAt(const Request& request) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  Request PopOldest() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  void Fail(const Request& request, const absl::Status& status);
  void Settle(const Request& request, std::shared_ptr<const v1::SubmitBatchesResponse> response,
              std::vector<Receipt::Failure> failures);

  const std::shared_ptr<Link> link_;
  FailureLedger& failures_;
  const uint64_t producer_ = RandomId();

  Mutex mutex_;
  std::condition_variable request_settled_;
  // The unanswered requests, oldest first. The first `sent_` have gone out on the current call.
  std::deque<Request> window_ ABSL_GUARDED_BY(mutex_);
  size_t sent_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t window_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t last_created_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t last_settled_ ABSL_GUARDED_BY(mutex_) = 0;
  // When a broker last took a batch in, which starts every request's patience again.
  Instant progress_at_ ABSL_GUARDED_BY(mutex_);
  // Since when the current call has owed an answer and said nothing.
  Instant silent_since_ ABSL_GUARDED_BY(mutex_);
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;

  // The stream's thread's own.
  absl::Status last_error_;
  bool answered_on_call_ = false;

  Stream stream_;
};

}  // namespace tenure::sdk

#endif  // TENURE_CLIENT_CPP_SUBMITTER_H_
