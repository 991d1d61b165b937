// Settings and operations. proto/tenure/v1/admin.proto gives each call's rules and errors.
//
//   tenure::Admin admin(client);
//   admin.SetLimit({"database"}, {.concurrency = 10});
#ifndef TENURE_ADMIN_H_
#define TENURE_ADMIN_H_

#include <absl/status/statusor.h>

#include <cstdint>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "tenure/client.h"
#include "tenure/limit.h"
#include "tenure/queue.h"
#include "tenure/schedule.h"

namespace tenure {

// A task must match every field that is set, so an empty filter matches all.
struct TaskFilter {
  std::string queue;
  // Any of these.
  std::vector<TaskState> states;
  // Below this group, at any depth.
  std::string group;
  EndReason reason = EndReason::kNone;
  // Any of these. At most 100,000.
  std::vector<std::string> task_ids;
};

struct PageOptions {
  // At most 1,000.
  uint32_t limit = 100;
  // From the previous page, or empty for the first.
  std::string cursor;
};

struct TaskPage {
  // Oldest first. Without payloads, results, inputs or progress, and with only the last attempt.
  std::vector<TaskInfo> tasks;
  // Empty if there are no more.
  std::string cursor;
};

struct WorkerInfo {
  std::string id;
  // If not, its queues and slots are unknown.
  bool connected = false;
  // The first 100.
  std::vector<std::string> queues;
  uint32_t slots = 0;
  // Prefetched ones included.
  uint32_t leases = 0;
  // The tasks of the oldest 100 leases.
  std::vector<std::string> task_ids;
  Duration silent_for{0};
  Duration lease_period{0};
};

struct MailboxInfo {
  std::string state;
  // How many tasks are in it.
  uint64_t length = 0;
  // The task whose turn it is, if there is one.
  std::string head_task_id;
};

// Uses a client's connection and namespace. Cheap to copy, and safe on any thread. Each call keeps
// trying as Client::Lookup does. A call that returns a vector fetches every page, in order of name.
class Admin {
 public:
  explicit Admin(const Client& client) : origin_(client.origin()) {}

  absl::StatusOr<TaskPage> ListTasks(const TaskFilter& filter = {},
                                     const PageOptions& page = {}) const;

  // Each returns how many tasks it changed, and takes as long as it needs. `stop` ends it part way,
  // with CANCELLED. If the connection breaks, it starts again and counts only what was left.
  absl::StatusOr<uint64_t> Redrive(const TaskFilter& filter,
                                   const std::stop_token& stop = {}) const;
  absl::StatusOr<uint64_t> Cancel(const TaskFilter& filter, const std::stop_token& stop = {}) const;
  absl::StatusOr<uint64_t> Purge(const TaskFilter& filter, const std::stop_token& stop = {}) const;

  absl::StatusOr<QueueInfo> UpdateQueue(std::string_view name, const QueueSettings& settings) const;
  absl::StatusOr<QueueInfo> PauseQueue(std::string_view name) const;
  absl::StatusOr<QueueInfo> ResumeQueue(std::string_view name) const;
  // Works even if nothing has used the queue.
  absl::StatusOr<QueueInfo> GetQueue(std::string_view name) const;
  absl::StatusOr<std::vector<QueueInfo>> ListQueues() const;

  // Creates a limit, or changes some of its settings or those of one key.
  absl::StatusOr<LimitInfo> SetLimit(const LimitName& name, const LimitSettings& settings) const;
  absl::StatusOr<LimitInfo> PauseLimit(const LimitName& name) const;
  absl::StatusOr<LimitInfo> ResumeLimit(const LimitName& name) const;
  // False if there was nothing to delete.
  absl::StatusOr<bool> DeleteLimit(const LimitName& name) const;
  // Each limit, and after it those of its keys that are in use or have their own settings.
  absl::StatusOr<std::vector<LimitInfo>> ListLimits() const;

  // Creates or replaces a schedule.
  absl::StatusOr<ScheduleInfo> SetSchedule(const Schedule& schedule) const;
  // False if there was nothing to delete.
  absl::StatusOr<bool> DeleteSchedule(std::string_view name) const;
  // Without their payloads.
  absl::StatusOr<std::vector<ScheduleInfo>> ListSchedules() const;

  absl::StatusOr<std::vector<GroupInfo>> ListGroups() const;
  absl::StatusOr<std::vector<WorkerInfo>> ListWorkers() const;
  // One that was never used is empty.
  absl::StatusOr<MailboxInfo> GetMailbox(std::string_view key) const;
  absl::StatusOr<std::vector<std::string>> ListNamespaces() const;

 private:
  std::shared_ptr<sdk::Origin> origin_;
};

}  // namespace tenure

#endif  // TENURE_ADMIN_H_
