#include "broker/core/lifecycle.h"

namespace tenure::broker {

std::optional<v1::StopReason> ReasonToStop(const Task& task, const Lease& lease) {
  if (task.state == v1::TASK_STATE_CANCELLED) return v1::STOP_REASON_CANCELLED;
  if (task.ended()) return v1::STOP_REASON_DEADLINE;
  if (lease.timed_out) return v1::STOP_REASON_TIMEOUT;
  return std::nullopt;
}

void Lifecycle::End(TaskRef task, v1::TaskState state, v1::EndReason reason) {
  if (task->ended()) return;
  if (state == v1::TASK_STATE_CANCELLED && task->has_key) {
    state_.SetKey(ScopedKey(state_.tasks.PolicyOf(*task).queue(), state_.tasks.KeyOf(task)), {});
  }
  schedule_.Withdraw(task);
  state_.Record([&](stored::Record& record) {
    stored::Step& step = *record.mutable_step();
    step.set_task(Raw(task.number));
    step.set_time(ToStored(state_.now.wall));
    step.set_state(state);
    step.set_reason(reason);
  });
  if (const Lease* lease = state_.leases.Find(task.number)) {
    sessions_.Stop(*lease, ReasonToStop(*task, *lease).value());
  }
}

bool Lifecycle::EndIfOverdue(TaskRef task) {
  const WallTime limit = std::min(task->deadline, StartLimit(*task));
  if (limit > state_.now.wall || task->ended()) return false;
  End(task, v1::TASK_STATE_FAILED,
      limit == task->deadline ? v1::END_REASON_DEADLINE_EXCEEDED
                              : v1::END_REASON_NOT_STARTED_IN_TIME);
  return true;
}

void Lifecycle::EndLease(TaskRef task, AttemptEnd end) {
  // A deadline is final, even if its timer is still waiting for its turn.
  EndIfOverdue(task);
  const bool started = end.outcome != v1::ATTEMPT_OUTCOME_NOT_STARTED;
  Verdict verdict;
  if (!task->ended()) {
    if (end.outcome == v1::ATTEMPT_OUTCOME_STOPPED) end.outcome = v1::ATTEMPT_OUTCOME_INTERRUPTED;
    verdict = Judge(state_.tasks.PolicyOf(*task), *task, end, random_);
  } else if (started && end.outcome != v1::ATTEMPT_OUTCOME_LOST) {
    if (end.outcome == v1::ATTEMPT_OUTCOME_SUCCEEDED) end.output.clear();
    end.outcome = v1::ATTEMPT_OUTCOME_STOPPED;
  }

  Lease& lease = *state_.leases.Find(task.number);
  SetTimeoutCheck(task.number, lease, Uptime::max());
  sessions_.LeaseEnding(lease, *task);
  schedule_.Withdraw(task);
  state_.Record([&](stored::Record& record) {
    stored::Step& step = *record.mutable_step();
    step.set_task(Raw(task.number));
    step.set_time(ToStored(state_.now.wall));
    step.set_outcome(end.outcome);
    step.set_state(verdict.state);
    step.set_reason(verdict.reason);
    if (verdict.wait > Duration::zero())
      step.set_ready_at(ToStored(state_.now.wall + verdict.wait));
    if (!started) return;
    step.set_attempt(task->attempts + 1);
    step.set_output_bytes(end.output.size());
    if (LiesInline(end.output.size())) {
      step.set_output(std::move(end.output));
    } else {
      state_.changes().large_outputs.push_back(
          {task.number, step.attempt(), std::move(end.output)});
    }
  });
  if (!task->retired) schedule_.Place(task);
}

void Lifecycle::WatchTimeout(TaskRef task, Lease& lease) {
  const Duration timeout(state_.tasks.PolicyOf(*task).timeout());
  if (timeout == Duration::zero()) return;
  // The broker doesn't know when the handler starts, so it allows a lease period more.
  SetTimeoutCheck(task.number, lease, state_.now.up + timeout + lease.worker->lease_period);
}

void Lifecycle::SetTimeoutCheck(TaskNumber task, Lease& lease, Uptime time) {
  timeout_checks_.Remove(lease.timeout_check, task);
  lease.timeout_check = time;
  timeout_checks_.Add(time, task);
}

void Lifecycle::CheckTimeout(TaskRef task) {
  Lease& lease = *state_.leases.Find(task.number);
  if (!std::exchange(lease.timed_out, true)) {
    sessions_.Stop(lease, v1::STOP_REASON_TIMEOUT);
    SetTimeoutCheck(task.number, lease, state_.now.up + lease.worker->lease_period);
    return;
  }
  sessions_.Stop(lease, v1::STOP_REASON_LEASE_LOST);
  EndLease(task, {v1::ATTEMPT_OUTCOME_TIMED_OUT, "the handler passed its timeout and didn't stop"});
}

bool Lifecycle::FireTimer() {
  if (const std::optional<TaskNumber> number = timeout_checks_.PopDue(state_.now.up)) {
    CheckTimeout(state_.tasks.Find(*number));
    return true;
  }
  const TaskRef task = schedule_.PopDue();
  if (task && !EndIfOverdue(task)) schedule_.Place(task);
  return static_cast<bool>(task);
}

}  // namespace tenure::broker
