// Named semaphores and token buckets. proto/tenure/v1/admin.proto defines each value.
#ifndef TENURE_LIMIT_H_
#define TENURE_LIMIT_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "tenure/connection.h"

namespace tenure {

// A token bucket, which is empty after a restart of the broker.
struct Rate {
  // Starts in each `per`. 0 means no limit.
  uint64_t count = 0;
  Duration per = std::chrono::seconds(1);
  // Starts that an idle bucket saves up. 0 means 1, or a hundredth of a second's worth if more.
  uint64_t burst = 0;
};

// A limit, or one of its keys.
struct LimitName {
  // By the rule for queue names, but with no colon.
  std::string name;
  // Empty means the limit itself, whose settings each key gets a copy of.
  std::string key;
};

// In an update, what is unset stays as it was. A key follows its limit in what it hasn't set.
struct LimitSettings {
  std::optional<bool> paused;
  // The units that leases may hold at once. 0 means no limit.
  std::optional<uint32_t> concurrency;
  std::optional<Rate> rate;
};

struct LimitInfo : LimitName {
  // Those in force.
  LimitSettings settings;
  // Units that live leases hold.
  uint64_t in_use = 0;
  // Units kept for tasks that are waiting for a later limit or a slot.
  uint64_t reserved = 0;
  // Tasks that a worker could take but for this limit.
  uint64_t waiting = 0;
};

}  // namespace tenure

#endif  // TENURE_LIMIT_H_
