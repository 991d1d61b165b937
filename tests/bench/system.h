// A queue under measurement: its server, one worker process, and a producer in this process.
#ifndef TENURE_TESTS_BENCH_SYSTEM_H_
#define TENURE_TESTS_BENCH_SYSTEM_H_

#include <sys/types.h>

#include <cstddef>
#include <string>
#include <string_view>

#include "tests/bench/worker_process.h"

namespace tenure::bench {

// The handler of every benchmark. It costs nothing, yet its result shows whose it is.
inline std::string_view ResultOf(std::string_view payload) { return payload.substr(0, 16); }

// Failures throw.
class System {
 public:
  virtual ~System() = default;

  // May only buffer. With `sample`, CheckSamples will fetch this task's result.
  virtual void Submit(std::string_view payload, bool sample) = 0;
  // Waits until every submit is durable.
  virtual void Flush() = 0;
  // Fetches the sampled results by ID, once the worker has finished them.
  virtual void CheckSamples() = 0;

  // Submits one task, and waits for its result. Needs Use::one_at_a_time.
  virtual std::string Call(std::string_view payload) = 0;

  virtual pid_t server_pid() const = 0;
  virtual WorkerProcess& worker() = 0;
};

// What a peer should be tuned for.
struct Use {
  size_t payload_bytes = 100;
  bool one_at_a_time = false;
};

}  // namespace tenure::bench

#endif  // TENURE_TESTS_BENCH_SYSTEM_H_
