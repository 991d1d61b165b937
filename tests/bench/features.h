// The standard flow with one feature in use, beside the plain flow.
#ifndef TENURE_TESTS_BENCH_FEATURES_H_
#define TENURE_TESTS_BENCH_FEATURES_H_

#include <vector>

#include "tests/bench/benchmarks.h"

namespace tenure::bench {

// A row that runs them all, and then one for each.
std::vector<Benchmark> FeatureBenchmarks();

}  // namespace tenure::bench

#endif  // TENURE_TESTS_BENCH_FEATURES_H_
