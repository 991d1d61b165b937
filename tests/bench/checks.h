// Rows that measure a promise other than throughput.
#ifndef TENURE_TESTS_BENCH_CHECKS_H_
#define TENURE_TESTS_BENCH_CHECKS_H_

#include "tests/bench/benchmarks.h"

namespace tenure::bench {

void CheckCancel(const Effort& effort);
void CheckGroupCancel(const Effort& effort);
void CheckLookup(const Effort& effort);
void CheckRate(const Effort& effort);
void CheckTenant(const Effort& effort);

}  // namespace tenure::bench

#endif  // TENURE_TESTS_BENCH_CHECKS_H_
