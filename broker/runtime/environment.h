// What the namespaces of one broker share.
#ifndef TENURE_BROKER_RUNTIME_ENVIRONMENT_H_
#define TENURE_BROKER_RUNTIME_ENVIRONMENT_H_

#include <absl/status/status.h>

#include <functional>
#include <optional>

#include "broker/core/types.h"
#include "broker/journal/archive.h"
#include "broker/runtime/executor.h"
#include "broker/runtime/headroom.h"

namespace tenure::broker {

// How long, and how much of, each namespace's succeeded and cancelled tasks to keep.
struct RetentionPolicy {
  Duration time = std::chrono::hours(24);
  std::optional<uint64_t> bytes;
  // And how long to keep its events.
  Duration event_time = std::chrono::hours(1);
};

// Everything here is thread-safe.
struct Environment {
  // For reads of the store, which never run on a loop's thread.
  Executor& readers;
  // For watchers' work, so that it holds up no lease or lookup.
  Executor& watchers;
  Caches& caches;
  Headroom& headroom;
  RetentionPolicy retention;
  std::function<WallTime()> wall_clock;
  // The store has failed, and a namespace can't go on. The broker must stop.
  std::function<void(const absl::Status&)> on_failure;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_ENVIRONMENT_H_
