#include "broker/journal/events.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "broker/core/task.h"
#include "broker/journal/rows.h"
#include "proto/limits.h"
#include "proto/status_macros.h"

namespace tenure::broker {

std::optional<EventCursor> EventCursor::Parse(const std::string& text) {
  const std::vector<std::string> parts = absl::StrSplit(text, absl::MaxSplits('.', 1));
  const std::optional<TaskId> commit = ParseTaskId(parts.front());
  EventCursor cursor;
  if (!commit || (parts.size() == 2 && !absl::SimpleAtoi(parts.back(), &cursor.events))) {
    return std::nullopt;
  }
  cursor.incarnation = commit->incarnation;
  cursor.commit = CommitNumber{Raw(commit->number)};
  return cursor;
}

std::string EventCursor::Format() const {
  std::string text = FormatTaskId({incarnation, TaskNumber{Raw(commit)}});
  if (events != kEnd) absl::StrAppend(&text, ".", events);
  return text;
}

bool EventFilter::MatchesLabel(const stored::Label& label) const {
  const auto& groups = label.groups();
  return (queue.empty() || queue == label.queue()) &&
         (!task || Raw(task->incarnation) == label.incarnation()) &&
         (group == GroupNumber{} ||
          std::find(groups.begin(), groups.end(), Raw(group)) != groups.end());
}

absl::Status CursorTooOld() {
  return absl::OutOfRangeError(
      "the cursor is too old for the events that the broker keeps, or is from other data");
}

absl::StatusOr<std::vector<LoggedCommit>> ReadCommits(const Store& store, CommitNumber first,
                                                      CommitNumber last) {
  std::vector<LoggedCommit> commits;
  size_t bytes = 0;
  absl::Status parsed;
  const auto visit = [&](std::string_view key, std::string_view value) {
    const CommitNumber number = Next(first, commits.size());
    if (key != LogKey(number)) return false;
    stored::Commit commit;
    const auto log = NewArenaMessage<stored::Records>();
    parsed = ParseRow(Table::kLog, value, commit);
    parsed.Update(ParseRow(Table::kLog, commit.records(), *log));
    commits.push_back({number, Incarnation{commit.incarnation()}, log});
    bytes += value.size() + 256;
    return parsed.ok() && bytes < 256 * kKiB;
  };
  TENURE_RETURN_IF_ERROR(store.Scan(Table::kLog, LogKey(first), LogKey(Next(last)), visit));
  TENURE_RETURN_IF_ERROR(parsed);
  if (commits.empty()) return CursorTooOld();
  return commits;
}

bool EventPacker::full() const { return bytes_ >= kTargetMessageBytes; }

absl::StatusOr<EventCursor> EventPacker::Add(const LoggedCommit& commit, uint32_t skip) {
  log_ = commit.log.get();
  skip_ = skip;
  cursor_ = {commit.incarnation, commit.number, 0};
  matching_labels_.clear();
  for (const stored::Label& label : log_->labels()) {
    matching_labels_.push_back(filter_.MatchesLabel(label));
  }
  for (const stored::Record& record : log_->records()) {
    AddRecord(record);
    if (full()) break;
  }
  TENURE_RETURN_IF_ERROR(status_);
  if (!full()) cursor_.events = EventCursor::kEnd;
  return cursor_;
}

void EventPacker::AddRecord(const stored::Record& record) {
  if (record.has_step()) AddStep(record.step());
  const stored::TaskSet& added = record.added();
  for (const stored::Entry& entry : added.entries()) {
    NextTaskEvent(added.time(), added.base_task() + entry.offset(),
                  added.labels(static_cast<int>(entry.policy())),
                  entry.state() == v1::TASK_STATE_WAITING ? entry.state() : v1::TASK_STATE_READY);
  }
  const stored::Leased& leased = record.leased();
  for (int i = 0; i < leased.tasks_size(); ++i) {
    if (auto* event = NextTaskEvent(leased.time(), leased.tasks(i), leased.labels(i),
                                    v1::TASK_STATE_RUNNING)) {
      event->set_attempt(leased.attempts(i));
      event->set_worker(leased.worker());
      bytes_ += leased.worker().size();
    }
  }
  if (record.has_group_event()) {
    const stored::GroupEvent& change = record.group_event();
    const bool matches = matching_labels_[change.label()] && !filter_.task && filter_.states.none();
    if (v1::Event* event = NextEvent(change.time(), matches))
      *event->mutable_group() = change.group();
  }
}

void EventPacker::AddStep(const stored::Step& step) {
  // The lease of a task that had ended already.
  if (step.state() == v1::TASK_STATE_UNSPECIFIED) return;
  v1::TaskEvent* event = NextTaskEvent(step.time(), step.task(), step.label(), step.state());
  if (event == nullptr) return;
  event->set_reason(step.reason());
  event->set_attempt(step.attempt());
  event->set_outcome(step.outcome());
  const bool succeeded = step.state() == v1::TASK_STATE_SUCCEEDED;
  if (step.output_bytes() == 0 || (succeeded && !filter_.results)) return;
  absl::StatusOr<std::string> output = archive_.ReadOutput(TaskNumber{step.task()}, step);
  if (output.ok()) {
    bytes_ += output->size();
    *(succeeded ? event->mutable_result() : event->mutable_error()) = *std::move(output);
  } else if (!absl::IsNotFound(output.status())) {
    status_.Update(output.status());
  }
}

v1::Event* EventPacker::NextEvent(int64_t time, bool matches) {
  if (full() || cursor_.events++ < skip_ || !matches) return nullptr;
  bytes_ += 96;
  v1::Event* event = response_.add_events();
  event->set_cursor(cursor_.Format());
  ToProto(FromStored(time), event->mutable_time());
  return event;
}

v1::TaskEvent* EventPacker::NextTaskEvent(int64_t time, uint64_t task, uint32_t label_place,
                                          v1::TaskState state) {
  const bool matches = matching_labels_[label_place] &&
                       (filter_.states.none() || filter_.states[state]) &&
                       (!filter_.task || filter_.task->number == TaskNumber{task});
  v1::Event* event = NextEvent(time, matches);
  if (event == nullptr) return nullptr;
  const stored::Label& label = log_->labels(static_cast<int>(label_place));
  v1::TaskEvent* change = event->mutable_task();
  change->set_task_id(FormatTaskId({Incarnation{label.incarnation()}, TaskNumber{task}}));
  change->set_queue(label.queue());
  if (!label.group_name().empty()) change->set_group(label.group_name());
  change->set_state(state);
  bytes_ += label.queue().size() + label.group_name().size();
  return change;
}

}  // namespace tenure::broker
