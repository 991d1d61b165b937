// The rows of `./dev bench`.
#ifndef TENURE_TESTS_BENCH_BENCHMARKS_H_
#define TENURE_TESTS_BENCH_BENCHMARKS_H_

#include <chrono>
#include <cstdint>
#include <functional>
#include <vector>

namespace tenure::bench {

// The defaults give the figures to publish. Less is for a quick look.
struct Effort {
  int rounds = 3;
  std::chrono::nanoseconds round_time = std::chrono::seconds(5);
  uint64_t many_tasks = 10'000'000;
  int slots = 8;
};

struct Benchmark {
  const char* name;
  const char* description;
  // Prints its figures. Throws if anything fails, or gives a wrong result.
  std::function<void(const Effort&)> run;
  // It runs only when it is named.
  bool part_of_another = false;
};

std::vector<Benchmark> Benchmarks();

// To print after a target.
inline const char* Verdict(bool met) { return met ? "" : ": MISSED"; }

}  // namespace tenure::bench

#endif  // TENURE_TESTS_BENCH_BENCHMARKS_H_
