// The identifiers and clocks that the broker's layers share.
#ifndef TENURE_BROKER_CORE_TYPES_H_
#define TENURE_BROKER_CORE_TYPES_H_

#include <chrono>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "proto/time.h"

namespace tenure {
namespace stored::v1 {}
namespace broker {

namespace stored = ::tenure::stored::v1;

// Consecutive within a namespace, in submit order.
enum class TaskNumber : uint64_t {};
// Random, and chosen at each load of a namespace, so that a restored backup reuses no task ID.
enum class Incarnation : uint64_t {};
enum class LeaseToken : uint64_t {};
// Counts a namespace's commits from 1, without gaps.
enum class CommitNumber : uint64_t {};
// Counts a namespace's groups from 1.
enum class GroupNumber : uint64_t {};
// One stream of one worker.
enum class SessionId : uint64_t {};

template <typename Id>
constexpr std::underlying_type_t<Id> Raw(Id id) {
  return static_cast<std::underlying_type_t<Id>>(id);
}

template <typename Id>
constexpr Id Next(Id id, uint64_t steps = 1) {
  return Id{Raw(id) + steps};
}

// Tasks are held, checkpointed and swept a page at a time.
enum class PageNumber : uint64_t {};
inline constexpr uint32_t kTasksPerPage = 256;

constexpr PageNumber PageOf(TaskNumber task) { return PageNumber{Raw(task) / kTasksPerPage}; }
constexpr uint32_t SlotOf(TaskNumber task) { return Raw(task) % kTasksPerPage; }
constexpr TaskNumber TaskAt(PageNumber page, uint32_t slot = 0) {
  return TaskNumber{Raw(page) * kTasksPerPage + slot};
}

// A payload, result or error above this size has a row of its own. Part of the stored format.
constexpr bool LiesInline(size_t bytes) { return bytes <= 2048; }

using Duration = std::chrono::microseconds;

inline Duration ToDuration(const google::protobuf::Duration& duration) {
  return std::chrono::ceil<Duration>(FromProto(duration));
}

// For delays and deadlines, which outlive the process.
using WallTime = std::chrono::sys_time<Duration>;
inline constexpr WallTime kNever = WallTime::max();

// Stored times use 0 for "none".
constexpr int64_t ToStored(WallTime time) {
  return time == kNever ? 0 : time.time_since_epoch().count();
}
constexpr WallTime FromStored(int64_t time, WallTime if_none = {}) {
  return time == 0 ? if_none : WallTime(Duration(time));
}

// For leases. Monotonic, and stands still while the broker is down or stalled.
struct UptimeClock {};
using Uptime = std::chrono::time_point<UptimeClock, Duration>;

struct Now {
  WallTime wall;
  Uptime up;
};

}  // namespace broker
}  // namespace tenure

#endif  // TENURE_BROKER_CORE_TYPES_H_
