#include "broker/journal/task_view.h"

#include <map>

#include "proto/limits.h"
#include "proto/time.h"

namespace tenure::broker {
namespace {

absl::Status ShowSpec(Archive& archive, TaskNumber number, TaskParts parts, v1::Task& shown) {
  TENURE_ASSIGN_OR_RETURN(const auto row, archive.ReadSpecs(number));
  const Spec spec = row->Find(number).value();
  FormReader forms;
  TENURE_ASSIGN_OR_RETURN(const v1::NewTask* const form, forms.Read(spec));
  shown.set_queue(form->queue());
  if (form->has_options()) *shown.mutable_options() = form->options();
  *shown.mutable_headers() = form->headers();
  shown.set_idempotency_key(form->idempotency_key());
  ToProto(spec.submitted_at, shown.mutable_submit_time());
  shown.set_group(form->group());
  shown.set_run_regardless(form->run_regardless());
  shown.set_mailbox(form->mailbox());
  shown.set_fairness_key(form->fairness_key());
  if (parts.details) {
    for (const v1::Input& input : form->after()) shown.add_after(input.task_id());
  }
  if (parts.payload) {
    TENURE_ASSIGN_OR_RETURN(*shown.mutable_payload(), archive.ReadPayload(spec));
  }
  return absl::OkStatus();
}

absl::Status ShowAttempts(const Archive& archive, const TaskSnapshot& snapshot,
                          const PageHistory& history, TaskParts parts, v1::Task& shown) {
  // The store may have moved on since the snapshot.
  const uint32_t last = snapshot.task ? snapshot.task->attempts : ~uint32_t{0};
  const size_t most = (parts.details ? kMaxAttemptsShown : 1) - (snapshot.attempt ? 1 : 0);
  std::map<uint32_t, PageHistory::Entry> attempts;
  for (const PageHistory::Entry& entry : history.entries()) {
    const uint32_t number = entry.stored->attempt();
    if (entry.stored->slot() != SlotOf(snapshot.id.number) || number == 0 || number > last)
      continue;
    attempts.emplace(number, entry);
    if (attempts.size() > most) attempts.erase(attempts.begin());
  }

  for (const auto& [number, entry] : attempts) {
    const stored::HistoryEntry& past = *entry.stored;
    v1::Attempt& attempt = *shown.add_attempts();
    attempt.set_number(number);
    attempt.set_worker(std::string(entry.worker));
    ToProto(FromStored(past.started_at()), attempt.mutable_start_time());
    ToProto(FromStored(past.started_at() + past.duration()), attempt.mutable_end_time());
    attempt.set_outcome(past.outcome());
    if (past.outcome() == v1::ATTEMPT_OUTCOME_SUCCEEDED) continue;
    TENURE_ASSIGN_OR_RETURN(*attempt.mutable_error(), archive.ReadOutput(snapshot.id.number, past));
  }
  if (snapshot.attempt) {
    v1::Attempt& attempt = *shown.add_attempts();
    attempt.set_number(last + 1);
    attempt.set_worker(snapshot.attempt->worker);
    ToProto(snapshot.attempt->since, attempt.mutable_start_time());
    if (parts.details && snapshot.attempt->progress != nullptr) {
      *shown.mutable_progress() = *snapshot.attempt->progress;
    }
  }
  return absl::OkStatus();
}

void ShowStateInMemory(const Task& task, v1::Task& shown) {
  shown.set_state(task.state);
  shown.set_reason(task.reason);
  if (task.state == v1::TASK_STATE_WAITING && task.changes_at != WallTime()) {
    ToProto(task.changes_at, shown.mutable_ready_time());
  }
  if (task.ended()) ToProto(task.changes_at, shown.mutable_end_time());
}

}  // namespace

absl::StatusOr<const PageHistory*> TaskViewer::HistoryOf(const TaskSnapshot& snapshot) {
  const PageNumber page = PageOf(snapshot.id.number);
  if (!history_ || history_->page() != page || unsaved_ != snapshot.unsaved_history) {
    TENURE_ASSIGN_OR_RETURN(history_, archive_.ReadHistory(page, *snapshot.unsaved_history));
    unsaved_ = snapshot.unsaved_history;
    ++pages_read_;
  }
  return &*history_;
}

absl::StatusOr<v1::Task> TaskViewer::ReadTask(const TaskSnapshot& snapshot, TaskParts parts) {
  TENURE_ASSIGN_OR_RETURN(const PageHistory* history, HistoryOf(snapshot));
  return ReadTask(snapshot, *history, parts);
}

absl::StatusOr<v1::Task> TaskViewer::ReadTask(const TaskSnapshot& snapshot,
                                              const PageHistory& history, TaskParts parts) {
  const TaskId id = snapshot.id;
  v1::Task shown;
  shown.set_id(FormatTaskId(id));
  if (snapshot.task) {
    ShowStateInMemory(*snapshot.task, shown);
  } else if (const stored::HistoryEntry* end = history.EndOf(id)) {
    TENURE_RETURN_IF_ERROR(ReadEnd(archive_, id.number, *end, parts.result, shown));
    ToProto(FromStored(end->ended_at()), shown.mutable_end_time());
  } else {
    return NoSuchTask(shown.id());
  }
  TENURE_RETURN_IF_ERROR(ShowSpec(archive_, id.number, parts, shown));
  TENURE_RETURN_IF_ERROR(ShowAttempts(archive_, snapshot, history, parts, shown));
  return shown;
}

absl::Status TaskViewer::ReadOutcome(const TaskSnapshot& snapshot, size_t most_bytes,
                                     v1::Outcome& outcome) {
  if (snapshot.task) {
    outcome.set_state(snapshot.task->state);
    outcome.set_reason(snapshot.task->reason);
    return absl::OkStatus();
  }
  TENURE_ASSIGN_OR_RETURN(const PageHistory* history, HistoryOf(snapshot));
  const stored::HistoryEntry* end = history->EndOf(snapshot.id);
  if (end == nullptr) return NoSuchTask(FormatTaskId(snapshot.id));
  if (end->output_bytes() <= most_bytes)
    return ReadEnd(archive_, snapshot.id.number, *end, true, outcome);
  outcome.set_state(end->state());
  outcome.set_reason(end->reason());
  outcome.set_omitted(true);
  return absl::OkStatus();
}

}  // namespace tenure::broker
