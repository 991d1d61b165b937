// A task's public name.
#ifndef TENURE_BROKER_CORE_TASK_ID_H_
#define TENURE_BROKER_CORE_TASK_ID_H_

#include <absl/status/status.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "broker/core/types.h"

namespace tenure::broker {

inline constexpr int kIncarnationBits = 40;

struct TaskId {
  Incarnation incarnation{};
  TaskNumber number{};

  friend bool operator==(const TaskId&, const TaskId&) = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const TaskId& id) {
    return Hash::combine(std::move(hash), id.incarnation, id.number);
  }
};

// Base 32 in lower case: eight digits of incarnation, then the number.
std::string FormatTaskId(TaskId id);

// The reverse, in either letter case.
std::optional<TaskId> ParseTaskId(std::string_view text);

// NOT_FOUND, naming the ID.
absl::Status NoSuchTask(std::string_view id_text);

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_TASK_ID_H_
