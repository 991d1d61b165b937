// What the broker says about a group. proto/tenure/v1/group.proto defines each value.
#ifndef TENURE_GROUP_INFO_H_
#define TENURE_GROUP_INFO_H_

#include <absl/status/status.h>

#include <cstdint>
#include <optional>
#include <string>

#include "tenure/task_info.h"

namespace tenure {

// Of every task below a group, at any depth.
struct GroupCounts {
  uint64_t total = 0;
  uint64_t succeeded = 0;
  uint64_t failed = 0;
  uint64_t cancelled = 0;

  uint64_t done() const { return succeeded + failed + cancelled; }
  bool operator==(const GroupCounts&) const = default;
};

struct GroupInfo {
  std::string name;
  // Different for every group that has had this name.
  std::string id;
  // The nearest group around it, or empty.
  std::string parent;
  // It takes no new members. True of a cancelled group too.
  bool sealed = false;
  // It is sealed, and every task and group below it has ended.
  bool complete = false;
  // Set if it was cancelled, or passed its deadline, before it was complete.
  EndReason cancel_reason = EndReason::kNone;
  GroupCounts counts;
  Time create_time;
  // The earliest on the way to the root.
  std::optional<Time> deadline;
  std::optional<Time> complete_time;

  // OK if it is complete and every task succeeded. Otherwise DEADLINE_EXCEEDED if it is not
  // complete yet, CANCELLED if it was cancelled, and else ABORTED; the message has the counts.
  absl::Status ToStatus() const;
};

}  // namespace tenure

#endif  // TENURE_GROUP_INFO_H_
