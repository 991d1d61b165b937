#include "broker/runtime/retention.h"

#include <algorithm>

namespace tenure::broker {
namespace {

constexpr std::chrono::seconds kSweepInterval{1};
// A step of the wall clock can put a mark behind the cursor.
constexpr std::chrono::minutes kCursorLife{1};

}  // namespace

void Retention::Advance() {
  if (context_.state.now.up < next_sweep_) return;
  next_sweep_ = Uptime::max();
  turnstile_.Enter([this] { FindMarks(); });
}

void Retention::FindMarks() {
  const Now now = context_.state.now;
  if (now.up >= cursor_expires_) {
    cursor_.clear();
    cursor_expires_ = now.up + kCursorLife;
  }
  const RetentionPolicy& policy = context_.environment.retention;
  const uint64_t retained = context_.journal.retained_bytes();
  const SweepGoal goal{
      .now = now.wall,
      .ended_by = now.wall - std::min(policy.time, now.wall.time_since_epoch()),
      .excess_bytes = retained - std::min(retained, policy.bytes.value_or(retained)),
      .cursor = cursor_};
  context_.Read([&store = context_.archive.store(), goal] { return ReadDueMarks(store, goal); },
                [this, goal](absl::StatusOr<std::vector<ExpiryMark>> marks) {
                  if (!marks.ok()) return context_.environment.on_failure(marks.status());
                  Plan(goal, *std::move(marks));
                });
}

void Retention::Plan(SweepGoal goal, std::vector<ExpiryMark> marks) {
  if (marks.empty()) return Finish(kSweepInterval);
  Holds holds{.groups = context_.engine.groups().Incomplete()};
  for (const ExpiryMark& mark : marks) {
    holds.inputs[mark.page] = context_.engine.dependencies().RetainedIn(mark.page);
  }
  context_.Read(
      [&store = context_.archive.store(), goal = std::move(goal), marks = std::move(marks),
       holds = std::move(holds)] { return PlanSweep(store, goal, marks, holds); },
      [this](absl::StatusOr<Sweep> sweep) {
        if (!sweep.ok()) return context_.environment.on_failure(sweep.status());
        Commit(*std::move(sweep));
      });
}

void Retention::Commit(Sweep sweep) {
  // A task may have become an input while the plan was made.
  std::optional<PageNumber> page;
  Slots inputs;
  for (const TaskId task : sweep.removal.tasks) {
    if (std::exchange(page, PageOf(task.number)) != PageOf(task.number)) {
      inputs = context_.engine.dependencies().RetainedIn(PageOf(task.number));
    }
    if (inputs[SlotOf(task.number)]) return Finish({});
  }
  cursor_ = sweep.cursor;
  // Over the cap with only tasks that are needed, each sweep would read the same pages.
  const bool in_vain = sweep.removal.tasks.empty() && !sweep.removal.writes.empty();
  context_.journal.Include(std::move(sweep.removal));
  Finish(sweep.more ? Duration() : kSweepInterval * (in_vain ? 5 : 1));
}

void Retention::Finish(Duration pause) {
  turnstile_.Leave([this, pause] { next_sweep_ = context_.state.now.up + pause; });
}

}  // namespace tenure::broker
