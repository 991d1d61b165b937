// The measurements that benchmarks are made of.
#ifndef TENURE_TESTS_BENCH_MEASURE_H_
#define TENURE_TESTS_BENCH_MEASURE_H_

#include <sys/types.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "tests/bench/system.h"

namespace tenure::bench {

// Random bytes, new for each task, so that no store gains by compressing them.
class Payloads {
 public:
  explicit Payloads(size_t bytes) : bytes_(bytes), words_((bytes + 7) / 8) {}

  // Valid until the next call.
  std::string_view Next();

 private:
  size_t bytes_;
  std::vector<uint64_t> words_;
  uint64_t state_ = std::random_device()();
};

struct Flow {
  double tasks_per_second;
  // Processor time for each task, in microseconds.
  double producer_us;
  double server_us;
  double worker_us;
};

// Submits as fast as the system allows for `duration`, or until `most_tasks`. The clock runs until
// the last outcome is confirmed, and a sample of the results is checked afterwards.
Flow MeasureFlow(System& system, size_t payload_bytes, Clock::duration duration,
                 uint64_t most_tasks = UINT64_MAX);

// The milliseconds from submit to result of `calls` tasks, each after `idle`.
std::vector<double> MeasureCalls(System& system, int calls, Clock::duration idle);

// `share` is 0.5 for the median.
double Percentile(std::vector<double> values, double share);

double Seconds(Clock::duration duration);
double ProcessorSeconds(pid_t pid);
// `field` is "VmRSS" for now, or "VmHWM" for the peak.
double MemoryMiB(pid_t pid, std::string_view field = "VmRSS");

}  // namespace tenure::bench

#endif  // TENURE_TESTS_BENCH_MEASURE_H_
