#include "broker/runtime/awaited_tasks.h"

#include <algorithm>

namespace tenure::broker {
namespace {

// The end of a task that memory still holds for its lease, which never has an output.
stored::Step EndOfLingering(TaskRef task) {
  stored::Step end;
  end.set_task(Raw(task.number));
  end.set_state(task->state);
  end.set_reason(task->reason);
  return end;
}

}  // namespace

void AwaitedTasks::Add(const std::shared_ptr<OutcomeFeed>& feed, const v1::AwaitRequest& request) {
  std::shared_ptr<Caller>& caller = callers_[feed.get()];
  if (caller == nullptr) caller = std::make_shared<Caller>(Caller{.feed = feed});
  TaskTable& tasks = context_.state.tasks;
  absl::flat_hash_map<PageNumber, std::shared_ptr<const std::string>> histories;

  for (const std::string& id_text : request.task_ids()) {
    const std::optional<TaskId> id = ParseTaskId(id_text);
    const TaskRef task = id ? tasks.Find(*id) : TaskRef{};
    if (task && !task->ended()) {
      waits_[task.number].push_back({caller, id_text});
      ++caller->waits;
      continue;
    }
    OutcomeFeed::Answer answer{.id_text = id_text, .id = id};
    if (task) {
      answer.end = EndOfLingering(task);
    } else if (id) {
      const PageNumber page = PageOf(id->number);
      auto& history = histories[page];
      if (history == nullptr) history = std::make_shared<std::string>(tasks.UnsavedHistoryOf(page));
      answer.unsaved_history = history;
    }
    Answer(caller, std::move(answer));
  }
}

void AwaitedTasks::Remove(const OutcomeFeed& feed) {
  const auto removed = callers_.extract(&feed);
  if (!removed) return;
  removed.mapped()->feed = nullptr;
  abandoned_waits_ += removed.mapped()->waits;
  if (abandoned_waits_ <= waits_.size() / 2) return;
  abandoned_waits_ = 0;
  for (auto task = waits_.begin(); task != waits_.end();) {
    auto& waits = task->second;
    const auto abandoned = [](const Wait& wait) { return wait.caller->feed == nullptr; };
    waits.erase(std::remove_if(waits.begin(), waits.end(), abandoned), waits.end());
    if (const auto current = task++; waits.empty()) waits_.erase(current);
  }
}

void AwaitedTasks::TaskEnded(const stored::Step& step) {
  if (waits_.empty()) return;
  const auto waits = waits_.extract(TaskNumber{step.task()});
  if (!waits) return;
  for (Wait& wait : waits.mapped()) {
    --wait.caller->waits;
    const std::optional<TaskId> id = ParseTaskId(wait.id_text);
    Answer(wait.caller, {.id_text = std::move(wait.id_text), .id = id, .end = step});
  }
}

void AwaitedTasks::Answer(const std::shared_ptr<Caller>& caller, OutcomeFeed::Answer answer) {
  if (caller->answers.empty()) answered_.push_back(caller);
  caller->answers.push_back(std::move(answer));
}

void AwaitedTasks::ReleaseAnswers() {
  for (const std::shared_ptr<Caller>& caller : std::exchange(answered_, {})) {
    std::vector<OutcomeFeed::Answer> answers = std::exchange(caller->answers, {});
    if (caller->feed == nullptr) continue;
    context_.pipeline.AfterCommit([feed = caller->feed, answers = std::move(answers)]() mutable {
      feed->Deliver(std::move(answers));
    });
  }
}

}  // namespace tenure::broker
