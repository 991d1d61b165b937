// The standard flow on several systems, side by side.
#ifndef TENURE_TESTS_BENCH_COMPARISON_H_
#define TENURE_TESTS_BENCH_COMPARISON_H_

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "tests/bench/benchmarks.h"
#include "tests/bench/tenure_system.h"

namespace tenure::bench {

// Each round gets new processes and an empty data folder.
struct Contender {
  const char* name;
  std::function<std::unique_ptr<System>(const Use&)> start;
};

Contender Tenure(const Effort& effort, const char* name = "Tenure", const Workload& workload = {});
Contender Redis();

// The median tasks a second of each. They take turns, so that a noisy machine harms all alike.
std::vector<double> MedianRates(const Effort& effort, const std::vector<Contender>& contenders,
                                size_t payload_bytes = Use().payload_bytes);

}  // namespace tenure::bench

#endif  // TENURE_TESTS_BENCH_COMPARISON_H_
