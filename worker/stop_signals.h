// Turns SIGTERM and SIGINT into calls.
#ifndef TENURE_WORKER_STOP_SIGNALS_H_
#define TENURE_WORKER_STOP_SIGNALS_H_

#include <functional>

namespace tenure::sdk {

// While it lives, each of the two signals calls `on_signal` on an ordinary thread. Several may live
// at once, and all are called. The last to go puts the earlier dispositions back.
class StopSignals {
 public:
  explicit StopSignals(std::function<void()> on_signal);
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

 private:
  const std::function<void()> on_signal_;
};

}  // namespace tenure::sdk

#endif  // TENURE_WORKER_STOP_SIGNALS_H_
