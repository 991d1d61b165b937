#include "client/cpp/receipt.h"

#include <algorithm>

#include "client/cpp/messages.h"
#include "proto/limits.h"
#include "proto/status_macros.h"

namespace tenure {
namespace sdk {
namespace {

// A receipt lives as long as any of its tasks. So it forgets a larger outcome once that has been
// read, and a second read fetches it again.
constexpr size_t kMaxKeptOutcomeBytes = 4 * kKiB;

}  // namespace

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

absl::StatusOr<Outcome> Receipt::Wait(uint32_t place, Duration limit) {
  const Instant give_up_at = After(Clock::now(), limit);
  while (true) {
    Watch(place);
    MutexLock lock(mutex_);
    const auto entry = watched_.find(place);
    // Another waiter may have just taken the outcome away.
    if (entry == watched_.end()) continue;
    Watched& watched = entry->second;
    ++watched.waiters;
    while (!watched.outcome && lock.Wait(changed_, give_up_at)) {
    }
    --watched.waiters;
    if (!watched.outcome) return Outcome();
    absl::StatusOr<Outcome>& outcome = *watched.outcome;
    if (!outcome.ok()) IdLocked(place, /*seen=*/true).IgnoreError();
    const bool keep =
        outcome.ok() && outcome->result.size() + outcome->error.size() <= kMaxKeptOutcomeBytes;
    if (keep || watched.waiters > 0) return outcome;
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
  if (link_->closed) return ClientDestroyed();
  return link_->caller.Cancel(id);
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
    }
    if (listener.done == nullptr) {
      listener.done = [self = shared_from_this(), place = listener.place](const auto& outcome) {
        self->Keep(place, outcome);
      };
    }
    if (id.ok()) {
      subscriptions.push_back({*std::move(id), std::move(listener.done)});
    } else {
      listener.done(id.status());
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

}  // namespace sdk

absl::StatusOr<std::string> Task::Id() const { return receipt_->Id(index_); }

absl::StatusOr<bool> Task::Created() const { return receipt_->Created(index_); }

absl::StatusOr<std::string> Task::Result() const {
  TENURE_ASSIGN_OR_RETURN(Outcome outcome, Wait());
  TENURE_RETURN_IF_ERROR(outcome.ToStatus());
  return std::move(outcome.result);
}

absl::StatusOr<Outcome> Task::Wait(Duration limit) const { return receipt_->Wait(index_, limit); }

void Task::Watch() const { receipt_->Watch(index_); }

void Task::OnDone(DoneFunction done) const { receipt_->OnDone(index_, std::move(done)); }

absl::StatusOr<TaskInfo> Task::Cancel() const { return receipt_->Cancel(index_); }

}  // namespace tenure
