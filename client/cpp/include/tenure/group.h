// A set of tasks with one deadline, one cancel, progress counts and a stream of results.
//
//   absl::StatusOr<tenure::Group> group = client.CreateGroup({.deadline = 1min});
//   for (const std::string& url : urls) group->Submit("fetch", url);
//   absl::StatusOr<tenure::GroupInfo> end = group->Join();
#ifndef TENURE_GROUP_H_
#define TENURE_GROUP_H_

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "tenure/group_info.h"
#include "tenure/scope.h"

namespace tenure {

struct GroupWaitOptions {
  // After this the group is returned as it is.
  Duration limit = kForever;
  // Runs on the waiting thread with the first counts, the last, and at most ten changes a second.
  std::function<void(const GroupCounts&)> progress;
  // Ends the wait with CANCELLED, and leaves the group alone.
  std::stop_token stop;
};

// Orders of a group's own tasks, without those of the groups in it. Each only grows at its end. In
// completion order a redriven task appears again.
enum class MemberOrder { kSubmit = 1, kCompletion };

struct MemberOptions {
  MemberOrder order = MemberOrder::kSubmit;
  // How many to skip, which is how a reader resumes.
  uint64_t start = 0;
  // How many to fetch at a time: 1 to 100,000. That many outcomes may be in memory.
  uint32_t page_size = 1000;
  // Ends the call with CANCELLED, and leaves the group alone.
  std::stop_token stop;
};

// What is submitted through it joins the group. Cheap to copy, and safe on any thread. Dropping it
// never affects the group. Calls fail with NOT_FOUND if the group never was or is forgotten.
class Group : public Scope {
 public:
  using ResultFunction = std::function<absl::Status(const std::string& task_id, Outcome outcome)>;

  // For the library's own use: groups come from CreateGroup and Client::AttachGroup.
  explicit Group(std::shared_ptr<sdk::Origin> origin, bool created = false)
      : origin_(std::move(origin)), created_(created) {}
  virtual ~Group() = default;
  Group(const Group&) = default;
  Group& operator=(const Group&) = default;

  const std::string& name() const;
  // False if CreateGroup found that it existed, or this came from AttachGroup.
  bool created() const { return created_; }

  absl::StatusOr<GroupInfo> Info() const;

  // Waits for the client's earlier submits, and closes the group to new members. If a submit
  // through this handle has failed and nobody has seen that, returns its error in place of sealing,
  // once.
  absl::StatusOr<GroupInfo> Seal() const;

  // Cancels the group and all below it, unless it is complete.
  absl::StatusOr<GroupInfo> Cancel() const;

  // Waits for the group to be complete, through restarts of the broker. Somebody must seal it.
  absl::StatusOr<GroupInfo> Wait(const GroupWaitOptions& options = {}) const;

  // Seals, and then waits.
  absl::StatusOr<GroupInfo> Join(const GroupWaitOptions& options = {}) const;

  // One page of the IDs of the group's own tasks, without waiting. Empty if there are no more yet.
  absl::StatusOr<std::vector<std::string>> Members(const MemberOptions& options = {}) const;

  // Hands `each` the outcome of every one of the group's own tasks, on this thread and through
  // restarts of the broker, and returns when the group is complete. A task that has been purged is
  // left out. An error from `each` ends the call, and is returned.
  absl::Status ForEachResult(const ResultFunction& each, const MemberOptions& options = {}) const;

  const std::shared_ptr<sdk::Origin>& origin() const override { return origin_; }

 private:
  std::shared_ptr<sdk::Origin> origin_;
  bool created_;
};

// A group that doesn't outlive a block: the destructor cancels it unless it is complete, and logs a
// cancel that fails. To bound it through this process's death too, give it a deadline.
class ScopedGroup final : public Group {
 public:
  explicit ScopedGroup(const Group& group) : Group(group) {}
  ScopedGroup(const ScopedGroup&) = delete;
  ScopedGroup& operator=(const ScopedGroup&) = delete;
  ~ScopedGroup() override;
};

}  // namespace tenure

#endif  // TENURE_GROUP_H_
