// The latest progress of each running attempt that has reported any.
#ifndef TENURE_WORKER_PROGRESS_BOARD_H_
#define TENURE_WORKER_PROGRESS_BOARD_H_

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include <cstdint>
#include <string_view>

#include "client/cpp/mutex.h"
#include "client/cpp/transport/stream.h"
#include "tenure/v1/work.pb.h"

namespace tenure::sdk {

// Attempts are named by their lease tokens. Thread-safe.
class ProgressBoard {
 public:
  // It wakes `stream` when it has news.
  explicit ProgressBoard(Stream& stream) : stream_(stream) {}

  void Set(uint64_t token, uint64_t done, uint64_t total, std::string_view message);
  void AppendLog(uint64_t token, std::string_view bytes);
  void Remove(uint64_t token);

  // Adds the news that may be sent now, up to a message's worth. Returns when more may be.
  Instant Collect(Instant now, v1::WorkRequest* request);
  // Starts a new call, on which everything is news.
  void Rewind();

 private:
  struct Entry {
    v1::Progress progress;
    bool unsent = false;
    Instant quiet_until;
  };

  void Change(uint64_t token, absl::FunctionRef<void(v1::Progress&)> change);

  Stream& stream_;
  Mutex mutex_;
  absl::flat_hash_map<uint64_t, Entry> entries_ ABSL_GUARDED_BY(mutex_);
  // Nothing may be sent before this.
  Instant due_ ABSL_GUARDED_BY(mutex_) = kNever;
};

}  // namespace tenure::sdk

#endif  // TENURE_WORKER_PROGRESS_BOARD_H_
