// The peer: Redis Streams, syncing before every acknowledgement.
#ifndef TENURE_TESTS_BENCH_REDIS_SYSTEM_H_
#define TENURE_TESTS_BENCH_REDIS_SYSTEM_H_

#include <cstddef>
#include <memory>

#include "tests/bench/system.h"

namespace tenure::bench {

// Starts the redis-server on PATH.
std::unique_ptr<System> StartRedis(const Use& use);

// With a `batch` of 0 it takes one task at a time, and pushes each result to a waiting caller.
[[noreturn]] void RunRedisWorker(int port, size_t batch);

}  // namespace tenure::bench

#endif  // TENURE_TESTS_BENCH_REDIS_SYSTEM_H_
