// tenure-broker's command line.
#ifndef TENURE_BROKER_FLAGS_H_
#define TENURE_BROKER_FLAGS_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "proto/limits.h"

namespace tenure::broker {

struct Flags {
  std::string listen{kDefaultAddress};
  std::string data = "tenure-data";
  std::chrono::nanoseconds retention = std::chrono::hours(24);
  std::optional<uint64_t> retention_bytes;
  std::chrono::nanoseconds event_retention = std::chrono::hours(1);
  std::optional<uint64_t> backlog_memory_bytes;
  uint64_t min_free_disk_bytes = 256 * kMiB;
};

// Returns an exit status if the program should end now.
std::optional<int> ParseFlags(int argc, char** argv, Flags& flags);

}  // namespace tenure::broker

#endif  // TENURE_BROKER_FLAGS_H_
