#include "broker/core/lifecycle.h"

#include <algorithm>

namespace tenure::broker {
namespace {

v1::TaskState StateFor(v1::EndReason reason) {
  const bool cancelled =
      reason == v1::END_REASON_CANCEL_REQUESTED || reason == v1::END_REASON_CALLER_GONE ||
      reason == v1::END_REASON_GROUP_CANCELLED || reason == v1::END_REASON_PARENT_ENDED;
  return cancelled ? v1::TASK_STATE_CANCELLED : v1::TASK_STATE_FAILED;
}

}  // namespace

std::optional<v1::StopReason> ReasonToStop(const Task& task, const Lease& lease) {
  if (task.reason == v1::END_REASON_DEADLINE_EXCEEDED) return v1::STOP_REASON_DEADLINE;
  if (task.ended()) return v1::STOP_REASON_CANCELLED;
  if (lease.timed_out) return v1::STOP_REASON_TIMEOUT;
  return std::nullopt;
}

std::string_view FateOf(v1::TaskState state) {
  if (state == v1::TASK_STATE_UNSPECIFIED) return "no longer exists";
  return state == v1::TASK_STATE_FAILED ? "failed" : "was cancelled";
}

void Lifecycle::Enter(TaskRef task) {
  const Binding& binding = parts_.bindings.Bind(*task);
  if (binding.mailbox != nullptr) binding.mailbox->Add(task);
  if (task->state == v1::TASK_STATE_RUNNING || task->ended()) {
    parts_.gatekeeper.LeaseBegan(binding);
    WatchTimeout(task, *state_.leases.Find(task.number));
  }
  if (task->ended()) return;
  if (binding.key != nullptr) ++binding.key->unfinished;
  if (binding.group != nullptr) {
    binding.group->unfinished.insert(binding.group->unfinished.end(), task.number);
  }
  parts_.dependencies.Add(task);
  parts_.agenda.Place(task);
}

uint32_t Lifecycle::LabelOf(TaskRef task) {
  const Binding& binding = parts_.bindings.Of(*task);
  return parts_.labels.PlaceOf(state_.tasks.IdOf(task.number).incarnation, binding.queue,
                               binding.group);
}

template <typename Fill>
void Lifecycle::Step(TaskRef task, const Fill& fill) {
  const Binding& binding = parts_.bindings.Of(*task);
  const bool had_ended = task->ended();
  const uint32_t label = LabelOf(task);
  parts_.agenda.Withdraw(task);
  state_.Record([&](stored::Record& record) {
    stored::Step& step = *record.mutable_step();
    step.set_task(Raw(task.number));
    step.set_time(ToStored(state_.now.wall));
    step.set_label(label);
    fill(step);
  });
  parts_.agenda.Place(task);
  if (task->ended() && !had_ended) Ended(task, binding);
  if (task->retired) Retired(task, binding);
  if (!consequences_.empty()) FollowConsequences();
}

void Lifecycle::Ended(TaskRef task, const Binding& binding) {
  const bool succeeded = task->state == v1::TASK_STATE_SUCCEEDED;
  if (task->state == v1::TASK_STATE_CANCELLED && task->has_key) {
    state_.SetKey(ScopedKey(binding.queue->name, state_.tasks.KeyOf(task)), std::nullopt);
  }
  if (!binding.claims.empty()) parts_.gatekeeper.Forfeit(task);
  if (binding.key != nullptr) --binding.key->unfinished;
  parts_.groups.CloseScope(task.number, succeeded);
  if (binding.group != nullptr) {
    binding.group->unfinished.erase(task.number);
    parts_.groups.TaskEnded(*binding.group, state_.tasks.IdOf(task.number), task->state);
  }
  parts_.dependencies.Remove(task);
  for (const TaskNumber dependent : parts_.dependencies.InputEnded(task.number)) {
    consequences_.push_back({dependent});
    if (!succeeded) consequences_.back().bad_input = {state_.tasks.IdOf(task.number), task->state};
  }
}

void Lifecycle::Retired(TaskRef task, const Binding& binding) {
  if (binding.mailbox != nullptr) {
    binding.mailbox->Remove(task.number);
    if (binding.mailbox->size() > 0) consequences_.push_back({binding.mailbox->head()});
  }
  parts_.bindings.Unbind(*task);
}

void Lifecycle::FollowConsequences() {
  if (std::exchange(following_, true)) return;
  for (; !consequences_.empty(); consequences_.pop_front()) {
    const auto [number, bad_input] = consequences_.front();
    const TaskRef task = state_.tasks.Find(number);
    // A doomed task is left to its timer or to the reaper, which work in slices.
    if (!task || DoomOf(task) != v1::END_REASON_UNSPECIFIED) continue;
    if (bad_input) FailForInput(task, bad_input->first, FateOf(bad_input->second));
    Promote(task);
  }
  following_ = false;
}

void Lifecycle::Promote(TaskRef task) {
  if (task->state != v1::TASK_STATE_WAITING || task->changes_at > state_.now.wall) return;
  Mailbox* mailbox = parts_.bindings.Of(*task).mailbox;
  if (parts_.dependencies.IsWaiting(task) ||
      (mailbox != nullptr && mailbox->head() != task.number)) {
    if (task->changes_at == WallTime()) return;
    parts_.agenda.Withdraw(task);
    task->changes_at = {};
    parts_.agenda.Place(task);
    return;
  }
  if (mailbox != nullptr) mailbox->TakeTurn(task.number);
  Step(task, [](stored::Step& step) { step.set_state(v1::TASK_STATE_READY); });
}

void Lifecycle::End(TaskRef task, v1::EndReason reason, const std::string& error) {
  if (task->ended()) return;
  Step(task, [&](stored::Step& step) {
    step.set_state(StateFor(reason));
    step.set_reason(reason);
    if (!error.empty()) step.set_output(error);
    step.set_output_bytes(error.size());
  });
  if (const Lease* lease = state_.leases.Find(task.number)) {
    parts_.sessions.Stop(*lease, ReasonToStop(*task, *lease).value());
  }
}

v1::EndReason Lifecycle::DoomOf(TaskRef task) const {
  if (task->ended()) return v1::END_REASON_UNSPECIFIED;
  if (const WallTime limit = std::min(task->deadline, StartLimit(*task));
      limit <= state_.now.wall) {
    return limit == task->deadline ? v1::END_REASON_DEADLINE_EXCEEDED
                                   : v1::END_REASON_NOT_STARTED_IN_TIME;
  }
  const Group* group = parts_.bindings.Of(*task).group;
  return group == nullptr ? v1::END_REASON_UNSPECIFIED : group->row.cancel_reason();
}

bool Lifecycle::EndIfDoomed(TaskRef task) {
  const v1::EndReason doom = DoomOf(task);
  if (doom != v1::END_REASON_UNSPECIFIED) End(task, doom);
  return doom != v1::END_REASON_UNSPECIFIED;
}

void Lifecycle::FailForInput(TaskRef task, TaskId input, std::string_view fate) {
  if (task->ended() || state_.tasks.PolicyOf(*task).run_regardless()) return;
  End(task, v1::END_REASON_DEPENDENCY_FAILED,
      ("its input " + FormatTaskId(input) + " ").append(fate));
}

void Lifecycle::EndLease(TaskRef task, AttemptEnd end) {
  // A deadline or a group's cancel is final, even if it hasn't been acted on yet.
  EndIfDoomed(task);
  const Binding& binding = parts_.bindings.Of(*task);
  const bool started = end.outcome != v1::ATTEMPT_OUTCOME_NOT_STARTED;
  Verdict verdict;
  if (!task->ended()) {
    if (end.outcome == v1::ATTEMPT_OUTCOME_STOPPED) end.outcome = v1::ATTEMPT_OUTCOME_INTERRUPTED;
    verdict = Judge(*binding.policy, *task, end, parts_.random);
    if (verdict.state == v1::TASK_STATE_UNSPECIFIED) {
      parts_.groups.CloseScope(task.number, /*succeeded=*/false);
      verdict.state = verdict.wait > Duration() ? v1::TASK_STATE_WAITING : v1::TASK_STATE_READY;
    }
  } else if (started && end.outcome != v1::ATTEMPT_OUTCOME_LOST) {
    if (end.outcome == v1::ATTEMPT_OUTCOME_SUCCEEDED) end.output.clear();
    end.outcome = v1::ATTEMPT_OUTCOME_STOPPED;
  }
  // The error of a task that ends while it runs is that of its last step.
  if (task->reason == v1::END_REASON_DEPENDENCY_FAILED) end.output = "one of its inputs was purged";

  Lease& lease = *state_.leases.Find(task.number);
  SetTimeoutCheck(task.number, lease, Uptime::max());
  parts_.sessions.LeaseEnding(lease, *task);
  parts_.gatekeeper.LeaseEnded(binding);
  Step(task, [&](stored::Step& step) {
    step.set_outcome(end.outcome);
    step.set_state(verdict.state);
    step.set_reason(verdict.reason);
    if (verdict.wait > Duration()) step.set_ready_at(ToStored(state_.now.wall + verdict.wait));
    if (!started && task->reason != v1::END_REASON_DEPENDENCY_FAILED) return;
    if (started) step.set_attempt(task->attempts + 1);
    step.set_output_bytes(end.output.size());
    if (LiesInline(end.output.size())) {
      step.set_output(std::move(end.output));
    } else {
      state_.changes().large_outputs.push_back(
          {task.number, step.attempt(), std::move(end.output)});
    }
  });
}

void Lifecycle::WatchTimeout(TaskRef task, Lease& lease) {
  const Duration timeout(parts_.bindings.Of(*task).policy->timeout());
  if (timeout == Duration::zero()) return;
  // The broker doesn't know when the handler starts, so it allows a lease period more.
  SetTimeoutCheck(task.number, lease, state_.now.up + timeout + lease.worker->lease_period);
}

void Lifecycle::SetTimeoutCheck(TaskNumber task, Lease& lease, Uptime time) {
  timeout_checks_.Remove(std::exchange(lease.timeout_check, time), task);
  timeout_checks_.Add(time, task);
}

void Lifecycle::CheckTimeout(TaskRef task) {
  Lease& lease = *state_.leases.Find(task.number);
  if (!std::exchange(lease.timed_out, true)) {
    parts_.sessions.Stop(lease, v1::STOP_REASON_TIMEOUT);
    SetTimeoutCheck(task.number, lease, state_.now.up + lease.worker->lease_period);
    return;
  }
  parts_.sessions.Stop(lease, v1::STOP_REASON_LEASE_LOST);
  EndLease(task, {v1::ATTEMPT_OUTCOME_TIMED_OUT, "the handler passed its timeout and didn't stop"});
}

bool Lifecycle::FireTimer() {
  if (const std::optional<TaskNumber> number = timeout_checks_.PopDue(state_.now.up)) {
    CheckTimeout(state_.tasks.Find(*number));
    return true;
  }
  const TaskRef task = parts_.agenda.FirstDue();
  if (task && !EndIfDoomed(task)) Promote(task);
  return static_cast<bool>(task);
}

}  // namespace tenure::broker
