#include "broker/core/completion.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "proto/status_macros.h"
#include "proto/text.h"
#include "proto/validation.h"

namespace tenure::broker {

std::vector<TaskId> Completion::FindMissingInputs(const v1::WorkRequest& request,
                                                  const Prereads& prereads) const {
  const auto has_inputs = [](const v1::NewTask& task) { return !task.after().empty(); };
  std::vector<TaskId> missing;
  for (const v1::Report& report : request.reports()) {
    const NewTasks& batch = report.follow_ups();
    if (std::any_of(batch.begin(), batch.end(), has_inputs) && ValidateSuccess(report).ok()) {
      maker_.FindMissingInputs(batch, prereads, missing);
    }
  }
  return missing;
}

void Completion::Finish(TaskNumber task, v1::Report& report, const Prereads& prereads) {
  AttemptEnd end{report.outcome()};
  if (report.outcome() != v1::ATTEMPT_OUTCOME_SUCCEEDED) {
    end.output = ErrorText(report.error());
    if (report.outcome() == v1::ATTEMPT_OUTCOME_FAILED) {
      end.never_retry = report.never_retry();
      if (report.has_retry_after()) end.retry_after = ToDuration(report.retry_after());
    }
  } else if (const absl::Status status = CommitEffects(state_.tasks.Find(task), report, prereads);
             status.ok()) {
    end.output = std::move(*report.mutable_result());
  } else {
    end = {v1::ATTEMPT_OUTCOME_FAILED, std::string(status.message()),
           /*never_retry=*/!absl::IsResourceExhausted(status)};
  }
  lifecycle_.EndLease(state_.tasks.Find(task), std::move(end));
}

// After an error it has changed nothing.
absl::Status Completion::CommitEffects(TaskRef task, v1::Report& report, const Prereads& prereads) {
  TENURE_RETURN_IF_ERROR(ValidateSuccess(report));
  if (report.follow_ups().empty() && !report.has_mailbox_state()) return absl::OkStatus();
  if (task->ended() || lifecycle_.EndIfDoomed(task)) return absl::OkStatus();

  const Binding& binding = bindings_.Of(*task);
  if (report.has_mailbox_state() && binding.mailbox == nullptr) {
    return absl::InvalidArgumentError("the handler set a state, but its task has no mailbox");
  }
  const TaskMaker::Origin origin{.group = binding.group};
  absl::Status status = maker_.Check(*report.mutable_follow_ups(), origin, prereads);
  if (report.follow_ups_size() > 1) status.Update(shortage_);
  if (!status.ok()) {
    return {status.code(), absl::StrCat("a follow-up was refused: ", status.message())};
  }
  if (report.has_mailbox_state()) {
    state_.changes().mailbox_states.emplace_back(binding.policy->mailbox(),
                                                 std::move(*report.mutable_mailbox_state()));
  }
  maker_.Add(*report.mutable_follow_ups(), origin, prereads);
  maker_.Flush(prereads);
  return absl::OkStatus();
}

void Completion::NoteProgress(TaskNumber task, const v1::Progress& progress) {
  auto clean = std::make_shared<v1::Progress>(progress);
  clean->set_message(ErrorText(progress.message()));
  state_.leases.Find(task)->progress = clean;
  const TaskRef running = state_.tasks.Find(task);
  const Binding& binding = bindings_.Of(*running);
  ProgressNotice& notice = progress_.emplace_back(
      ProgressNotice{state_.tasks.IdOf(task), running->attempts + 1, {}, std::move(clean)});
  Labels::Fill(notice.task.incarnation, binding.queue, binding.group, notice.label);
}

}  // namespace tenure::broker
