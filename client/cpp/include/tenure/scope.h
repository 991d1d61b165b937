// Where tasks are submitted: a Client, a Group, or a handler's Context.
#ifndef TENURE_SCOPE_H_
#define TENURE_SCOPE_H_

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "tenure/options.h"
#include "tenure/task.h"

namespace tenure {
namespace sdk {
struct Origin;
}  // namespace sdk

class Group;

struct GroupOptions {
  // By the rule for queue names, and unique in the namespace. If the group exists, it is returned
  // as it is. Empty means a new, random name.
  std::string name;
  // From now. When it passes, unfinished members fail and the group takes no more.
  std::optional<Duration> deadline;
};

struct MapOptions {
  // For every task, and so without an idempotency key.
  TaskOptions task;
  // Tasks submitted whose outcome has not been handed on. Too few, and workers idle behind one slow
  // task; too many, and outcomes pile up in memory behind it.
  size_t in_flight = 1000;
  // Ends the map with CANCELLED.
  std::stop_token stop;
};

// Safe on any thread. Errors are those listed at Task.
class Scope {
 public:
  // Returns at once, unless 64 requests or 32 MiB are unanswered, or an input is not yet durable.
  // Tasks from one thread are created in order. A resend never makes a second task, and a bad task
  // harms no other.
  Task Submit(std::string_view queue, std::string_view payload,
              const TaskOptions& options = {}) const;

  // Like Submit, but all of the tasks are created or none. At most 100,000 tasks and 32 MiB.
  std::vector<Task> SubmitBatch(const std::vector<NewTask>& tasks) const;

  // A group nested in this scope. Include tenure/group.h to use it.
  absl::StatusOr<Group> CreateGroup(const GroupOptions& options = {}) const;

  // Makes a task of each payload that `next` gives, until it gives none, and hands `each` their
  // outcomes in the same order. Both run on this thread. An error from `each` or from a call ends
  // the map, cancels the tasks in flight, and is returned.
  absl::Status Map(std::string_view queue, const std::function<std::optional<std::string>()>& next,
                   const std::function<absl::Status(Outcome)>& each,
                   const MapOptions& options = {}) const;

  // The results in order, or the error of the first task that didn't succeed.
  absl::StatusOr<std::vector<std::string>> Map(std::string_view queue,
                                               const std::vector<std::string>& payloads,
                                               const MapOptions& options = {}) const;

  // For the library's own use.
  virtual const std::shared_ptr<sdk::Origin>& origin() const = 0;

 protected:
  ~Scope() = default;
};

}  // namespace tenure

#endif  // TENURE_SCOPE_H_
