#ifndef TENURE_CLIENT_CLI_MAP_GROUP_H_
#define TENURE_CLIENT_CLI_MAP_GROUP_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "client/cli/input.h"
#include "client/cli/invocation.h"

namespace tenure::cli {

// The group of a `map --group`, and the tasks that earlier runs left in it.
//
// Each task's idempotency key names the group, the line's place and a hash of its text. That ties a
// member to its line, and keeps a dead run's late submits from making a task twice.
class MapGroup {
 public:
  // Creates `options.group` if it is missing.
  static absl::StatusOr<MapGroup> Open(const Invocation& invocation, const std::string& queue,
                                       const TaskOptions& options);

  // For the lines that have no task yet.
  const TaskOptions& options() const { return options_; }
  // How many of the tasks found so far had ended.
  uint64_t ended_earlier() const { return ended_earlier_; }

  // The line's task, or none if it is still to be submitted. Call it on each line in turn.
  // FAILED_PRECONDITION if the input is not what it was.
  absl::StatusOr<std::optional<Task>> Find(const Line& line);

  // Fails if the input used to be longer. Otherwise returns at once, and seals the group as soon as
  // `last_tasks` are durable, if they get so far.
  absl::Status EndInput(std::vector<Task> last_tasks);

  absl::Status Seal() const { return group_.Seal().status(); }

 private:
  struct Member {
    std::string id;
    std::string key;
    bool ended = false;
  };

  MapGroup(Client& client, const Group& group) : client_(&client), group_(group) {}

  absl::Status ReadPage();
  absl::Status Changed(const std::string& how) const;

  Client* client_;
  Group group_;
  std::string queue_;
  TaskOptions options_;
  bool sealed_ = false;
  uint64_t members_read_ = 0;
  bool all_read_ = false;
  // Read and not yet asked for, by place. Mostly within one page, as members are in submit order.
  std::map<uint64_t, Member> unclaimed_;
  uint64_t ended_earlier_ = 0;
};

}  // namespace tenure::cli

#endif  // TENURE_CLIENT_CLI_MAP_GROUP_H_
