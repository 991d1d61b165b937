#include "tests/bench/comparison.h"

#include <absl/strings/str_format.h>

#include "proto/limits.h"
#include "tests/bench/measure.h"
#include "tests/bench/redis_system.h"

namespace tenure::bench {

Contender Tenure(const Effort& effort, const char* name, const Workload& workload) {
  return {name, [=](const Use&) { return std::make_unique<TenureSystem>(workload, effort.slots); }};
}

Contender Redis() { return {"Redis", StartRedis}; }

std::vector<double> MedianRates(const Effort& effort, const std::vector<Contender>& contenders,
                                size_t payload_bytes) {
  // Bounds the disk and memory that a round needs.
  const uint64_t most_tasks = 2048 * kMiB / payload_bytes;
  std::vector<std::vector<double>> rates(contenders.size());
  for (int round = 1; round <= effort.rounds; ++round) {
    for (size_t i = 0; i < contenders.size(); ++i) {
      const Flow flow = MeasureFlow(*contenders[i].start({.payload_bytes = payload_bytes}),
                                    payload_bytes, effort.round_time, most_tasks);
      rates[i].push_back(flow.tasks_per_second);
      absl::PrintF(
          "  round %d  %-12s %9.0f tasks/s   CPU us a task: producer %.2f, server %.2f, "
          "worker %.2f\n",
          round, contenders[i].name, flow.tasks_per_second, flow.producer_us, flow.server_us,
          flow.worker_us);
    }
  }
  std::vector<double> medians;
  medians.reserve(rates.size());
  for (const std::vector<double>& rounds : rates) medians.push_back(Percentile(rounds, 0.5));
  return medians;
}

}  // namespace tenure::bench
