// A worker's side of the Work stream, as proto/tenure/v1/work.proto lays it down.
#ifndef TENURE_WORKER_WORK_STREAM_H_
#define TENURE_WORKER_WORK_STREAM_H_

#include <absl/status/status.h>

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>

#include "client/cpp/mutex.h"
#include "client/cpp/transport/stream.h"
#include "tenure/v1/work.pb.h"
#include "tenure/worker.h"
#include "worker/outbox.h"
#include "worker/progress_board.h"
#include "worker/slot_pool.h"

namespace tenure::sdk {

// Connects a pool of slots to a broker, and keeps it connected. Thread-safe.
class WorkStream : private Protocol {
 public:
  // `hello` lacks only what differs between calls. `on_end` runs on the stream's thread when there
  // is nothing more to say: with OK after Leave, or with the broker's objection to a request.
  WorkStream(Brokers& brokers, const WorkerOptions& options, v1::Hello hello,
             const Handlers& handlers, std::function<void(absl::Status)> on_end);
  ~WorkStream() override { Close(); }

  SlotPool& pool() { return pool_; }
  const Outbox& outbox() const { return outbox_; }
  bool connected() const { return connected_; }

  // Connects, the first time. Later it sends what has changed in the pool.
  void Wake() { stream_.Wake(); }
  // Delivers the remaining reports and says goodbye. The pool must be closed and idle.
  void Leave();
  void Close() {
    stream_.Close();
    connected_ = false;
  }

 private:
  Plan Tick(Instant now) override;
  void OnOpen() override;
  std::optional<Outgoing> NextRequest() override;
  void OnResponse(std::shared_ptr<google::protobuf::MessageLite> message) override;
  void OnClose(const absl::Status& status) override;

  void NoteRenewal(const v1::WorkResponse& response);
  void End(absl::Status status);

  const Brokers& brokers_;
  const WorkerOptions& options_;
  const std::function<void(absl::Status)> on_end_;
  std::atomic<bool> connected_ = false;
  std::atomic<bool> leaving_ = false;

  Mutex mutex_;
  // The hello, heartbeat and progress that are due.
  v1::WorkRequest head_ ABSL_GUARDED_BY(mutex_);
  v1::Credit credit_sent_ ABSL_GUARDED_BY(mutex_);
  bool goodbye_sent_ ABSL_GUARDED_BY(mutex_) = false;

  // The stream's thread's own.
  v1::Hello hello_;
  bool open_ = false;
  bool ended_ = false;
  bool outage_logged_ = false;
  uint64_t heartbeats_ = 0;
  // When the latest heartbeats of this call fell due, up to number `heartbeats_`. None was sent
  // earlier.
  std::deque<Instant> unechoed_;
  Instant opened_at_;
  Instant heartbeat_at_;
  Instant heard_at_;

  Outbox outbox_;
  Stream stream_;
  ProgressBoard progress_;
  SlotPool pool_;
};

}  // namespace tenure::sdk

#endif  // TENURE_WORKER_WORK_STREAM_H_
