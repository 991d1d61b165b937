#include "broker/runtime/retention.h"

#include <algorithm>

namespace tenure::broker {
namespace {

constexpr std::chrono::seconds kSweepInterval{1};
// A step of the wall clock can put a mark behind the cursor.
constexpr std::chrono::minutes kCursorLife{1};

}  // namespace

Uptime Retention::NextDue() const {
  return journal_.retained_bytes() == 0 ? Uptime::max() : next_sweep_;
}

void Retention::Advance() {
  const Now now = context_.state.now;
  if (now.up < NextDue()) return;
  next_sweep_ = Uptime::max();
  if (now.up >= cursor_expires_) {
    cursor_.clear();
    cursor_expires_ = now.up + kCursorLife;
  }
  const RetentionPolicy& policy = context_.environment.retention;
  const uint64_t retained = journal_.retained_bytes();
  SweepGoal goal{.ended_by = now.wall - std::min(policy.time, now.wall.time_since_epoch()),
                 .excess_bytes = retained - std::min(retained, policy.bytes.value_or(retained)),
                 .cursor = cursor_};
  context_.environment.readers.Post([this, goal = std::move(goal)] {
    absl::StatusOr<Sweep> sweep = PlanSweep(store_, goal);
    if (!sweep.ok()) {
      context_.environment.on_failure(sweep.status());
      return;
    }
    context_.loop.Post([this, sweep = *std::move(sweep)]() mutable { Commit(std::move(sweep)); });
  });
}

void Retention::Commit(Sweep sweep) {
  cursor_ = sweep.cursor;
  const Duration pause = sweep.more ? Duration::zero() : kSweepInterval;
  const auto finish = [this, pause] { next_sweep_ = context_.state.now.up + pause; };
  if (sweep.writes.empty()) {
    finish();
    return;
  }
  journal_.Include(std::move(sweep));
  context_.pipeline.AfterCommit([&loop = context_.loop, finish] { loop.Post(finish); });
}

}  // namespace tenure::broker
