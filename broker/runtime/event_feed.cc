#include "broker/runtime/event_feed.h"

#include "broker/journal/task_view.h"
#include "proto/arena_message.h"
#include "proto/limits.h"
#include "proto/status_macros.h"

namespace tenure::broker {
namespace {

// Of the log as it is stored. In memory it takes several times that, shared between watchers.
constexpr size_t kMaxHeldBytes = 1 * kMiB;
constexpr size_t kHeldCommitOverheadBytes = 512;
constexpr size_t kMaxHeldProgress = 4096;
// So that one watcher's catching up doesn't keep a thread from others.
constexpr int kMaxCommitsPerPack = 1024;

}  // namespace

void EventFeed::Begin(Start start) {
  absl::MutexLock lock(&mutex_);
  cursor_ = start.from;
  // The cursor's own commit is read too, to check that it is the one that the caller saw.
  if (start.from.Format() != start.now.Format() && start.now.commit != CommitNumber{}) {
    Enqueue({std::max(start.from.commit, CommitNumber{1}), start.now.commit});
  } else {
    idle_until_ = start.now;
  }
  start_ = std::move(start);
}

void EventFeed::Add(Update update) {
  absl::MutexLock lock(&mutex_);
  if (update.commit) {
    const LoggedCommit& commit = *update.commit;
    Enqueue({commit.number, commit.number, commit.log, commit.incarnation,
             update.commit_bytes + kHeldCommitOverheadBytes});
  }
  for (ProgressNotice& notice : update.progress) {
    const TaskNumber task = notice.task.number;
    if (progress_.size() < kMaxHeldProgress || progress_.contains(task))
      progress_[task] = std::move(notice);
  }
  if (update.idle_until) idle_until_ = update.idle_until;
  if (update.end) end_ = std::move(update.end);
  has_news_ = true;
  StartPacking();
}

void EventFeed::Enqueue(Stretch stretch) {
  const bool is_behind = !stretches_.empty() && stretches_.back().log == nullptr;
  if (!is_behind && (stretches_.empty() || held_bytes_ + stretch.bytes <= kMaxHeldBytes)) {
    held_bytes_ += stretch.bytes;
    stretches_.push_back(std::move(stretch));
    return;
  }
  stretches_ = {{stretches_.front().first, stretch.last}};
  held_bytes_ = 0;
}

Outgoing EventFeed::Pull() {
  absl::MutexLock lock(&mutex_);
  Outgoing outgoing = std::exchange(packed_, std::nullopt).value_or(Outgoing{});
  if (!outgoing.end) StartPacking();
  return outgoing;
}

void EventFeed::StartPacking() {
  if (packing_ || packed_ || !has_news_) return;
  packing_ = true;
  context_.environment.watchers.Post([self = shared_from_this()] { self->Pack(); });
}

void EventFeed::Pack() {
  const auto response = NewArenaMessage<v1::WatchResponse>();
  const absl::Status status = PackEvents(*response);
  {
    absl::MutexLock lock(&mutex_);
    packing_ = false;
    const bool caught_up = in_hand_.empty() && !unread_ && stretches_.empty();
    const std::optional<EventCursor> idle = std::exchange(idle_until_, std::nullopt);
    if (idle && caught_up && idle->commit > cursor_.commit) cursor_ = *idle;
    for (auto& [task, notice] : std::exchange(progress_, {})) {
      v1::TaskProgress& progress = *response->add_progress();
      progress.set_task_id(FormatTaskId(notice.task));
      progress.set_attempt(notice.attempt);
      *progress.mutable_progress() = *notice.progress;
      if (!start_.filter.task) progress.mutable_progress()->clear_log_tail();
    }
    response->set_cursor(cursor_.Format());
    has_news_ = !caught_up;
    if (!status.ok()) {
      packed_ = {.end = status};
    } else if (caught_up && end_) {
      packed_ = {end_->ok() ? response : nullptr, end_};
    } else if (idle || !response->events().empty() || !response->progress().empty() || !greeted_) {
      greeted_ = true;
      packed_ = {response};
    }
    StartPacking();
  }
  wake_();
}

absl::Status EventFeed::PackEvents(v1::WatchResponse& response) {
  if (const std::optional<TaskSnapshot> task = std::exchange(start_.task, std::nullopt)) {
    v1::Outcome outcome;
    TENURE_RETURN_IF_ERROR(TaskViewer(context_.archive).ReadOutcome(*task, 0, outcome));
  }
  EventPacker packer(context_.archive, start_.filter, response);
  for (int commits = 0; commits < kMaxCommitsPerPack && !packer.full(); ++commits) {
    if (in_hand_.empty()) TENURE_RETURN_IF_ERROR(TakeCommits());
    if (in_hand_.empty()) break;
    const LoggedCommit& commit = in_hand_.front();
    const bool is_resumed = commit.number == cursor_.commit;
    if (is_resumed && commit.incarnation != cursor_.incarnation) return CursorTooOld();
    if (!is_resumed || cursor_.events != EventCursor::kEnd) {
      TENURE_ASSIGN_OR_RETURN(cursor_, packer.Add(commit, is_resumed ? cursor_.events : 0));
    }
    if (cursor_.events == EventCursor::kEnd) in_hand_.pop_front();
  }
  return absl::OkStatus();
}

absl::Status EventFeed::TakeCommits() {
  if (!unread_) {
    absl::MutexLock lock(&mutex_);
    if (stretches_.empty()) return absl::OkStatus();
    Stretch stretch = std::move(stretches_.front());
    stretches_.pop_front();
    held_bytes_ -= stretch.bytes;
    if (stretch.log != nullptr) {
      in_hand_.push_back({stretch.first, stretch.incarnation, std::move(stretch.log)});
      return absl::OkStatus();
    }
    unread_ = std::move(stretch);
  }
  TENURE_ASSIGN_OR_RETURN(const std::vector<LoggedCommit> commits,
                          ReadCommits(context_.archive.store(), unread_->first, unread_->last));
  in_hand_.assign(commits.begin(), commits.end());
  unread_->first = Next(commits.back().number);
  if (unread_->first > unread_->last) unread_.reset();
  return absl::OkStatus();
}

}  // namespace tenure::broker
