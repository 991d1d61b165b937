// What memory holds of an unfinished task. Its payload, options and past attempts are on disk.
#ifndef TENURE_BROKER_CORE_TASK_H_
#define TENURE_BROKER_CORE_TASK_H_

#include "broker/core/policy_table.h"
#include "broker/core/types.h"
#include "tenure/v1/task.pb.h"

namespace tenure::broker {

// Holds a Protobuf enum in one byte.
template <typename Enum>
class Narrow {
 public:
  // NOLINTBEGIN(google-explicit-constructor): it stands in for the enum.
  constexpr Narrow(Enum value) : value_(static_cast<uint8_t>(value)) {}
  constexpr operator Enum() const { return static_cast<Enum>(value_); }
  // NOLINTEND(google-explicit-constructor)

 private:
  uint8_t value_;
};

constexpr bool IsFinal(v1::TaskState state) { return state >= v1::TASK_STATE_SUCCEEDED; }

struct Task {
  bool ended() const { return IsFinal(state); }

  // Until the task ends, when its delay or backoff passes. After that, when it ended.
  WallTime changes_at;
  WallTime deadline = kNever;
  WallTime start_by = kNever;
  PolicyId policy{};
  uint32_t payload_bytes = 0;
  int32_t priority = 0;
  // Attempts that have ended, and how many of them failed or were lost.
  uint32_t attempts = 0;
  uint16_t failures = 0;
  uint8_t lost_leases = 0;
  uint8_t slot = 0;
  // An ended task stays in memory while its lease lasts.
  Narrow<v1::TaskState> state = v1::TASK_STATE_WAITING;
  Narrow<v1::EndReason> reason = v1::END_REASON_UNSPECIFIED;
  bool tethered : 1 = false;
  bool has_key : 1 = false;
  bool has_inputs : 1 = false;
  // Gone, but for the place that it keeps until its page's next checkpoint.
  bool retired : 1 = false;
  // Not stored: whether it has units of a limit kept for it, and the gate at which it waits,
  // from 1.
  bool has_reservation : 1 = false;
  uint8_t gate = 0;
};

static_assert(sizeof(Task) <= 48, "ten million waiting tasks must fit in 1 GiB");

// A task with its number. It is valid until tasks are added or a page is checkpointed.
struct TaskRef {
  explicit operator bool() const { return task != nullptr; }
  Task* operator->() const { return task; }
  Task& operator*() const { return *task; }

  TaskNumber number{};
  Task* task = nullptr;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_TASK_H_
