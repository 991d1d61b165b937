#include "broker/runtime/watchers.h"

#include <absl/container/flat_hash_set.h>

namespace tenure::broker {
namespace {

// With the loop's longest sleep, within the 5 s that the API promises.
constexpr std::chrono::seconds kWordInterval{3};

bool WantsProgress(const EventFilter& filter, const ProgressNotice& notice) {
  return filter.progress && filter.MatchesLabel(notice.label) &&
         (!filter.task || filter.task == notice.task);
}

}  // namespace

// What one commit is about.
class Watchers::Topics {
 public:
  explicit Topics(const stored::Records& log) : log_(log) {
    for (const stored::Label& label : log.labels()) {
      queues_.insert(label.queue());
      groups_.insert(label.groups().begin(), label.groups().end());
    }
  }

  bool MayConcern(const EventFilter& filter) {
    if (log_.labels().empty()) return false;
    if (filter.task) return Tasks().contains(Raw(filter.task->number));
    return (filter.queue.empty() || queues_.contains(filter.queue)) &&
           (filter.group == GroupNumber{} || groups_.contains(Raw(filter.group)));
  }

 private:
  const absl::flat_hash_set<uint64_t>& Tasks() {
    if (std::exchange(has_tasks_, true)) return tasks_;
    for (const stored::Record& record : log_.records()) {
      if (record.has_step()) tasks_.insert(record.step().task());
      tasks_.insert(record.leased().tasks().begin(), record.leased().tasks().end());
      if (!record.added().redriven()) continue;
      for (const stored::Entry& entry : record.added().entries()) {
        tasks_.insert(record.added().base_task() + entry.offset());
      }
    }
    return tasks_;
  }

  const stored::Records& log_;
  absl::flat_hash_set<std::string_view> queues_;
  absl::flat_hash_set<uint64_t> groups_;
  absl::flat_hash_set<uint64_t> tasks_;
  bool has_tasks_ = false;
};

absl::StatusOr<EventFeed::Start> Watchers::StartOf(const v1::WatchRequest& request) {
  const EventCursor now = context_.journal.position();
  EventFeed::Start start{.filter = {.queue = request.queue(),
                                    .results = request.include_results(),
                                    .progress = request.include_progress()},
                         .from = now,
                         .now = now};
  for (const int state : request.states()) start.filter.states.set(state);
  if (!request.cursor().empty()) start.from = EventCursor::Parse(request.cursor()).value();
  if (start.from.commit > now.commit) return CursorTooOld();
  if (!request.group().empty()) {
    const Group* group = context_.engine.groups().Find(request.group());
    if (group == nullptr) return NoSuchGroup(request.group());
    start.filter.group = group->number;
  }
  if (!request.task_id().empty()) {
    start.filter.task = ParseTaskId(request.task_id());
    if (!start.filter.task) return NoSuchTask(request.task_id());
    start.task = Camera(context_.state).Take(*start.filter.task);
  }
  return start;
}

void Watchers::Add(const std::shared_ptr<EventFeed>& feed, const v1::WatchRequest& request) {
  absl::StatusOr<EventFeed::Start> start = StartOf(request);
  if (!start.ok()) return Tell(feed, {.end = start.status()});
  by_feed_[feed.get()] = watchers_.insert(watchers_.end(), {feed, start->filter});

  EventFeed::Update current;
  if (const auto& task = start->task; start->filter.progress && task && task->attempt != nullptr &&
                                      task->attempt->progress != nullptr) {
    current.progress.push_back(
        {task->id, task->task.value().attempts + 1, {}, task->attempt->progress});
  }
  context_.pipeline.AfterCommit(
      [feed, start = *std::move(start)]() mutable { feed->Begin(std::move(start)); });
  Tell(feed, std::move(current));
}

void Watchers::Remove(const EventFeed& feed) {
  if (const auto watcher = by_feed_.extract(&feed)) watchers_.erase(watcher.mapped());
}

bool Watchers::IsOver(const EventFilter& filter) const {
  if (filter.task) {
    const TaskRef task = context_.state.tasks.Find(*filter.task);
    return !task || task->ended();
  }
  if (filter.group == GroupNumber{}) return false;
  const Group* group = context_.engine.groups().Find(filter.group);
  return group == nullptr || group->complete();
}

void Watchers::Release(const SealedCommit* commit, const std::vector<ProgressNotice>& progress) {
  if (watchers_.empty()) return;
  const Uptime now = context_.state.now.up;
  Topics topics(commit == nullptr ? stored::Records::default_instance() : *commit->logged.log);
  for (auto next = watchers_.begin(); next != watchers_.end();) {
    Watcher& watcher = *next++;
    EventFeed::Update update;
    if (topics.MayConcern(watcher.filter)) {
      update.commit = commit->logged;
      update.commit_bytes = commit->log_bytes;
    }
    for (const ProgressNotice& notice : progress) {
      if (WantsProgress(watcher.filter, notice)) update.progress.push_back(notice);
    }
    if (now >= watcher.next_word) {
      watcher.next_word = now + kWordInterval;
      update.idle_until = context_.journal.position();
    }
    if (!update.commit && !update.idle_until && update.progress.empty()) continue;
    const bool is_over = IsOver(watcher.filter);
    if (is_over) update.end = absl::OkStatus();
    Tell(watcher.feed, std::move(update));
    if (is_over) Remove(*watcher.feed);
  }
}

void Watchers::Tell(const std::shared_ptr<EventFeed>& feed, EventFeed::Update update) {
  context_.pipeline.AfterCommit(
      [feed, update = std::move(update)]() mutable { feed->Add(std::move(update)); });
}

}  // namespace tenure::broker
