// Which Await streams wait for which tasks.
#ifndef TENURE_BROKER_RUNTIME_AWAITED_TASKS_H_
#define TENURE_BROKER_RUNTIME_AWAITED_TASKS_H_

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <memory>
#include <string>
#include <vector>

#include "broker/runtime/loop_context.h"
#include "broker/runtime/outcome_feed.h"

namespace tenure::broker {

// Used on the loop's thread.
class AwaitedTasks {
 public:
  explicit AwaitedTasks(const LoopContext& context) : context_(context) {}

  void Add(const std::shared_ptr<OutcomeFeed>& feed, const v1::AwaitRequest& request);
  // The feed's stream has ended.
  void Remove(const OutcomeFeed& feed);

  // Call for each step that ends a task.
  void TaskEnded(const stored::Step& step);
  // Hands the answers so far to the open commit.
  void ReleaseAnswers();

 private:
  struct Caller {
    // Null once it is removed.
    std::shared_ptr<OutcomeFeed> feed;
    std::vector<OutcomeFeed::Answer> answers;
    size_t waits = 0;
  };

  struct Wait {
    std::shared_ptr<Caller> caller;
    std::string id_text;
  };

  void Answer(const std::shared_ptr<Caller>& caller, OutcomeFeed::Answer answer);

  const LoopContext& context_;
  absl::flat_hash_map<const OutcomeFeed*, std::shared_ptr<Caller>> callers_;
  absl::flat_hash_map<TaskNumber, absl::InlinedVector<Wait, 1>> waits_;
  std::vector<std::shared_ptr<Caller>> answered_;
  // Waits of removed callers are cleared together, once they may be half of all.
  size_t abandoned_waits_ = 0;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_AWAITED_TASKS_H_
