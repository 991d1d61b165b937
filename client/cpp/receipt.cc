#include "client/cpp/receipt.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "client/cpp/messages.h"
#include "proto/limits.h"
#include "proto/status_macros.h"

namespace tenure::sdk {
namespace {

// A receipt lives as long as any of its tasks. So it forgets a larger outcome once that has been
// read, and a second read fetches it again.
constexpr size_t kMaxKeptOutcomeBytes = 4 * kKiB;

bool IsWorthKeeping(const absl::StatusOr<Outcome>& outcome) {
  return outcome.ok() && outcome->result.size() + outcome->error.size() <= kMaxKeptOutcomeBytes;
}

}  // namespace

std::shared_ptr<Receipt> Receipt::OfExisting(std::shared_ptr<Link> link,
                                             const std::vector<std::string>& task_ids) {
  auto found = std::make_shared<v1::SubmitBatchesResponse>();
  for (const std::string& id : task_ids) {
    found->add_existing(found->task_ids_size());
    found->add_task_ids(id);
  }
  auto receipt = std::make_shared<Receipt>(std::move(link));
  receipt->Settle(std::move(found), {});
  return receipt;
}

void Receipt::Settle(std::shared_ptr<const v1::SubmitBatchesResponse> response,
                     std::vector<Failure> failures) {
  std::vector<Listener> listeners;
  {
    const MutexLock lock(mutex_);
    settled_ = true;
    response_ = std::move(response);
    failures_ = std::move(failures);
    if (!failures_.empty()) seen_.resize(failures_.back().end);
    listeners.swap(early_listeners_);
  }
  if (!listeners.empty()) Subscribe(absl::MakeSpan(listeners));
  changed_.notify_all();
}

absl::StatusOr<std::string> Receipt::Id(uint32_t place) {
  MutexLock lock(mutex_);
  while (!settled_) lock.Wait(changed_);
  return IdLocked(place, /*seen=*/true);
}

absl::StatusOr<bool> Receipt::Created(uint32_t place) {
  TENURE_RETURN_IF_ERROR(Id(place).status());
  const MutexLock lock(mutex_);
  return !std::binary_search(response_->existing().begin(), response_->existing().end(), place);
}

absl::StatusOr<Outcome> Receipt::Wait(uint32_t place, Duration limit, const std::stop_token& stop) {
  const Instant give_up_at = After(Clock::now(), limit);
  const std::stop_callback wake(stop, [this] {
    const MutexLock lock(mutex_);
    changed_.notify_all();
  });
  while (true) {
    Watch(place);
    MutexLock lock(mutex_);
    const auto entry = watched_.find(place);
    // Another waiter may have just taken the outcome away.
    if (entry == watched_.end()) continue;
    Watched& watched = entry->second;
    ++watched.waiters;
    while (!watched.outcome && !stop.stop_requested() && lock.Wait(changed_, give_up_at)) {
    }
    --watched.waiters;
    if (!watched.outcome && stop.stop_requested()) return WaitStopped();
    if (!watched.outcome) return Outcome();
    absl::StatusOr<Outcome>& outcome = *watched.outcome;
    if (!outcome.ok()) IdLocked(place, /*seen=*/true).IgnoreError();
    if (IsWorthKeeping(outcome) || watched.waiters > 0) return outcome;
    return *std::move(watched_.extract(place).mapped().outcome);
  }
}

void Receipt::Watch(uint32_t place) {
  {
    const MutexLock lock(mutex_);
    if (!watched_.try_emplace(place).second) return;
  }
  Listen({.place = place});
}

void Receipt::OnDone(uint32_t place, Task::DoneFunction done) {
  std::optional<absl::StatusOr<Outcome>> known;
  {
    const MutexLock lock(mutex_);
    if (const auto entry = watched_.find(place); entry != watched_.end()) {
      known = entry->second.outcome;
    }
  }
  if (known && known->ok()) {
    done(*known);
  } else {
    Listen({place, std::move(done)});
  }
}

absl::StatusOr<TaskInfo> Receipt::Cancel(uint32_t place) {
  TENURE_ASSIGN_OR_RETURN(const std::string id, Id(place));
  return link_->caller.Cancel(id);
}

bool Receipt::settled() {
  const MutexLock lock(mutex_);
  return settled_;
}

bool Receipt::troubled() {
  const MutexLock lock(mutex_);
  return !failures_.empty() || (response_ != nullptr && response_->blocked_by_ancestor_size() > 0);
}

bool Receipt::knows(uint32_t place) {
  const MutexLock lock(mutex_);
  const auto entry = watched_.find(place);
  return entry != watched_.end() && entry->second.outcome.has_value();
}

absl::Status Receipt::TakeUnseenFailure(Range places) {
  MutexLock lock(mutex_);
  while (!settled_) lock.Wait(changed_);
  absl::Status first;
  for (uint32_t place = places.begin; place < std::min<size_t>(places.end, seen_.size()); ++place) {
    if (!seen_[place]) first.Update(IdLocked(place, /*seen=*/true).status());
  }
  return first;
}

absl::Status Receipt::CheckNotBlocked(Range places) {
  MutexLock lock(mutex_);
  while (!settled_) lock.Wait(changed_);
  return CheckNotBlockedLocked(places);
}

absl::Status Receipt::CheckNotBlockedLocked(Range places) const {
  if (response_ == nullptr) return absl::OkStatus();
  const auto& blocked = response_->blocked_by_ancestor();
  const auto first = std::lower_bound(blocked.begin(), blocked.end(), places.begin);
  if (first == blocked.end() || *first >= places.end) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "can't wait for child ", response_->task_ids(static_cast<int>(*first)),
      ": it needs a semaphore or mailbox that a running ancestor holds, so it can't start yet"));
}

absl::StatusOr<std::string> Receipt::IdLocked(uint32_t place, bool seen) {
  const auto failure = std::partition_point(failures_.begin(), failures_.end(),
                                            [place](const Failure& f) { return f.end <= place; });
  if (failure == failures_.end() || place < failure->begin) {
    return response_->task_ids(static_cast<int>(place));
  }
  if (seen && !seen_[place] && failure->unseen != nullptr) {
    seen_[place] = true;
    --*failure->unseen;
  }
  return failure->status;
}

void Receipt::Listen(Listener listener) {
  {
    const MutexLock lock(mutex_);
    if (!settled_) {
      early_listeners_.push_back(std::move(listener));
      return;
    }
  }
  Subscribe({&listener, 1});
}

void Receipt::Subscribe(absl::Span<Listener> listeners) {
  absl::InlinedVector<Awaiter::Subscription, 1> subscriptions;
  subscriptions.reserve(listeners.size());
  for (Listener& listener : listeners) {
    absl::StatusOr<std::string> id;
    {
      const MutexLock lock(mutex_);
      id = IdLocked(listener.place, /*seen=*/listener.done != nullptr);
      absl::Status startable = CheckNotBlockedLocked({listener.place, listener.place + 1});
      if (!startable.ok()) id = std::move(startable);
    }
    auto deliver = [self = shared_from_this(),
                    to = std::move(listener)](const absl::StatusOr<Outcome>& outcome) {
      if (to.done == nullptr || IsWorthKeeping(outcome)) self->Keep(to.place, outcome);
      if (to.done != nullptr) to.done(outcome);
    };
    if (id.ok()) {
      subscriptions.push_back({*std::move(id), std::move(deliver)});
    } else {
      deliver(id.status());
    }
  }
  if (!subscriptions.empty()) link_->awaiter.Subscribe(absl::MakeSpan(subscriptions));
}

void Receipt::Keep(uint32_t place, const absl::StatusOr<Outcome>& outcome) {
  {
    const MutexLock lock(mutex_);
    Watched& watched = watched_[place];
    watched.outcome = outcome;
    if (watched.waiters == 0) return;
  }
  changed_.notify_all();
}

}  // namespace tenure::sdk
