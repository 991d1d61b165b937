#include "broker/runtime/awaited_tasks.h"

#include <algorithm>

namespace tenure::broker {

void AwaitedTasks::Add(const std::shared_ptr<OutcomeFeed>& feed, const v1::AwaitRequest& request) {
  std::shared_ptr<Caller>& caller = callers_[feed.get()];
  if (caller == nullptr) caller = std::make_shared<Caller>(Caller{.feed = feed});
  Camera camera(context_.state);
  for (const std::string& id_text : request.task_ids()) {
    const std::optional<TaskId> id = ParseTaskId(id_text);
    const TaskRef task = id ? context_.state.tasks.Find(*id) : TaskRef{};
    if (task && !task->ended()) {
      waits_[task.number].push_back({caller, id_text});
      ++caller->waits;
    } else {
      Answer(caller, {.id_text = id_text,
                      .snapshot = id ? std::make_unique<TaskSnapshot>(camera.Take(*id)) : nullptr});
    }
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
    Answer(wait.caller, {.id_text = std::move(wait.id_text), .end = step});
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
