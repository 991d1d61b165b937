// A namespace's tasks, leases and producers, which only records change. The same code applies a
// record when it is made and when it is replayed.
//
// What a record does to one object depends on no other object, so each can be checkpointed at its
// own time. Indexes such as the agenda are derived, and are not here.
#ifndef TENURE_BROKER_CORE_STATE_H_
#define TENURE_BROKER_CORE_STATE_H_

#include <absl/status/status.h>

#include <optional>
#include <string>
#include <string_view>

#include "broker/core/changes.h"
#include "broker/core/lease_table.h"
#include "broker/core/producer_table.h"
#include "broker/core/recent_keys.h"
#include "broker/core/task_table.h"
#include "broker/core/unsaved_objects.h"
#include "tenure/stored/v1/records.pb.h"

namespace tenure::broker {

class State {
 public:
  struct Checkpoint {
    // Empty if the object no longer exists.
    std::optional<std::string> bytes;
    // Only for a page.
    UnsavedHistory history;
  };

  State();

  // Has `fill` write a record into the open commit, and applies it.
  template <typename Fill>
  stored::Record& Record(const Fill& fill) {
    stored::Record& record = *changes_.log->add_records();
    fill(record);
    ApplyOrDie(record);
    return record;
  }

  // Gives an idempotency key to a task or, with no holder, frees it, in the open commit.
  void SetKey(std::string scoped_key, std::optional<TaskId> holder);

  // Stores or deletes a setting in the open commit. `key` is unique among settings of all kinds.
  void SaveSetting(std::string key, const stored::Setting* setting);

  // The open commit.
  Changes& changes() { return changes_; }
  Changes TakeChanges() { return std::exchange(changes_, {}); }

  // For an object that is unsaved. It must be stored with the open commit.
  Checkpoint Save(ObjectId object);

  // For loading: first every checkpoint, then the records. DATA_LOSS if they don't fit together.
  absl::Status Restore(ObjectId object, std::string_view checkpoint);
  absl::Status Apply(const stored::Record& record);

  size_t MemoryBytes() const;

  Now now;
  Incarnation incarnation{};
  TaskNumber next_task{};
  GroupNumber last_group{};
  TaskTable tasks;
  LeaseTable leases;
  ProducerTable producers;
  RecentKeys recent_keys;
  UnsavedObjects unsaved;

  // Rows that were loaded whole, until the engine takes them.
  std::vector<std::pair<GroupNumber, stored::Group>> loaded_groups;  // In rising order.
  std::vector<stored::Setting> loaded_settings;

 private:
  using Wanted = absl::FunctionRef<bool(TaskNumber)>;

  void ApplyOrDie(const stored::Record& record);
  absl::Status AddLeases(const stored::Leased& leased, Wanted wanted);
  absl::Status ApplyStep(const stored::Step& step);
  Checkpoint SavePage(PageNumber page);

  Changes changes_;
  // Reused, to spare an allocation for each step.
  stored::History one_entry_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_STATE_H_
