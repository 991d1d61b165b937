// Creates tasks, whether they are submitted, follow another, come from a schedule or are redriven.
#ifndef TENURE_BROKER_CORE_TASK_MAKER_H_
#define TENURE_BROKER_CORE_TASK_MAKER_H_

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <absl/status/status.h>

#include <array>
#include <optional>
#include <vector>

#include "broker/core/lifecycle.h"
#include "broker/core/prereads.h"
#include "broker/core/task_set_builder.h"

namespace tenure::broker {

// Every task given to it is valid. It may change them, and they must last until the commit is
// sealed.
class TaskMaker {
 public:
  struct Origin {
    // For the tasks that name no group.
    Group* group = nullptr;
    // If set, a group that a task names must be within this one.
    const Group* scope = nullptr;
    bool tethered = false;
    // If set, no deadline is later than this from now.
    std::optional<Duration> time_left;
  };

  // A task that Add created, or found by its idempotency key.
  struct Made {
    TaskId id;
    bool created;
  };

  // A failed task as the store has it.
  struct DeadLetter {
    TaskId id;
    v1::NewTask form;
    uint32_t payload_bytes;
    uint32_t attempts;
    // The group that it was a member of, and the one that lists it.
    std::array<GroupNumber, 2> groups;
  };

  TaskMaker(State& state, QueueTable& queues, LimitTable& limits, GroupTree& groups,
            Lifecycle& lifecycle);

  // Adds the inputs whose outcome is neither in memory nor in `prereads`. None may be missing for
  // the calls below.
  void FindMissingInputs(const NewTasks& batch, const Prereads& prereads,
                         std::vector<TaskId>& missing) const;

  // Fills in the queues' defaults, and checks that all that the batch names exists and is open.
  absl::Status Check(NewTasks& batch, const Origin& origin, const Prereads& prereads);
  // The task that holds this one's idempotency key, if any.
  std::optional<TaskId> KeyHolderOf(const v1::NewTask& task, const Prereads& prereads) const;

  // Numbers the tasks of a batch that has just passed Check. They exist after the next Flush, which
  // must come before anything else changes the state. The result lasts until the next Add.
  const std::vector<Made>& Add(NewTasks& batch, const Origin& origin, const Prereads& prereads);
  void Flush(const Prereads& prereads);

  // In rising order. None is in memory, unless it has retired.
  void Redrive(const std::vector<DeadLetter>& letters, const Prereads& prereads);

 private:
  // Empty if unknown. Unspecified if the task is gone.
  std::optional<v1::TaskState> StateOf(TaskId id, const Prereads& prereads) const;
  absl::Status CheckTask(v1::NewTask& task, const Origin& origin, const Prereads& prereads);
  void EndDoomedHolder(const v1::NewTask& task, const Prereads& prereads);
  Group* GroupToRejoin(const DeadLetter& letter);
  void Begin(TaskRef task, const Prereads& prereads);
  void Create(std::span<const Birth> births, bool redriven, const Prereads& prereads);

  State& state_;
  QueueTable& queues_;
  LimitTable& limits_;
  GroupTree& groups_;
  Lifecycle& lifecycle_;
  std::vector<Made> made_;
  std::vector<Birth> births_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_TASK_MAKER_H_
