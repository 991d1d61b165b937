// Runs handlers on tasks that it leases from a broker.
//
//   tenure::Worker worker({.slots = 8});
//   worker.Handle("resize", [](tenure::Context& ctx) -> absl::StatusOr<std::string> {
//     return Resize(ctx.payload(), ctx.stop_token());
//   });
//   absl::Status status = worker.Run();  // Until SIGTERM, then drains.
#ifndef TENURE_WORKER_H_
#define TENURE_WORKER_H_

#include <absl/status/status.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

#include "tenure/connection.h"
#include "tenure/context.h"

namespace tenure {
namespace sdk {
class WorkerCore;
}  // namespace sdk

struct WorkerOptions {
  // Handlers that run at once, each on its own thread: 1 to 10,000. One that is waiting for a child
  // doesn't count.
  int slots = 1;
  // How long this worker may be silent before its tasks go to others: 100 ms to 1 hour. Too short,
  // and a pause of the process runs tasks twice; too long, and a crash delays them.
  Duration lease_period = std::chrono::seconds(10);
  // How long running handlers may go on after a stop, or kForever. Keep it under the time that the
  // supervisor allows before SIGKILL.
  Duration drain_time = std::chrono::seconds(25);
  // A handler that is still running this long after it was asked to stop is logged and counted as
  // stuck. Takes kForever.
  Duration stuck_after = std::chrono::seconds(5);
  // Starts the worker's ID in attempt histories; a random part follows. Up to 180 ASCII letters,
  // digits and `_-.:/`. Empty means the host's name and the process ID.
  std::string name;
  Connection connection;
  // Whether SIGTERM and SIGINT call Stop while Run runs. Run puts their dispositions back.
  bool handle_signals = true;
  // Hears of outages, lost leases, stuck handlers and draining.
  LogFunction log;
};

// Counts since the worker was made.
struct WorkerStats {
  // Attempts whose outcome is durable at the broker.
  uint64_t confirmed = 0;
  // Outcomes that changed nothing: the lease was lost, or an earlier connection had delivered them.
  uint64_t refused = 0;
  // Tasks returned at no charge: prefetched and not started, or interrupted by a stop.
  uint64_t handed_back = 0;
  // Handlers running now, with those that are waiting for a child.
  uint64_t running = 0;
  // Of those, how many are stuck. Each keeps its slot, as a thread can't be killed.
  uint64_t stuck = 0;
  // Whether a broker has answered on the current connection.
  bool connected = false;
};

class Worker {
 public:
  explicit Worker(WorkerOptions options = {});
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  // Run must have returned.
  ~Worker();

  // Sets the handler of a queue. Call it before Run, once for each queue.
  void Handle(const std::string& queue, Handler handler);

  // Works until stopped, through any outage of the broker, and returns once every handler has.
  // Call it once.
  //   INVALID_ARGUMENT  An option or a queue name breaks a rule.
  //   UNAVAILABLE       It stopped with no broker in reach, and says how many outcomes were not
  //                     delivered. Those tasks run again.
  absl::Status Run();

  // The first call stops taking tasks and starts the drain time; when that ends, or at a second
  // call, handlers are asked to stop. Returns at once. Safe on any thread, and before Run.
  void Stop();

  // Safe on any thread.
  WorkerStats stats() const;

 private:
  std::unique_ptr<sdk::WorkerCore> core_;
};

}  // namespace tenure

#endif  // TENURE_WORKER_H_
