#include "broker/core/dispatcher.h"

#include <algorithm>
#include <tuple>

namespace tenure::broker {
namespace {

constexpr size_t kMaxPicksPerRound = 16'384;

// Orders a heap of places in `session.subscriptions`.
auto LessDeserving(const Session& session) {
  return [&all = session.subscriptions](uint32_t a, uint32_t b) {
    return std::tie(all[a].held, all[a].last_served, a) >
           std::tie(all[b].held, all[b].last_served, b);
  };
}

}  // namespace

void Dispatcher::Dispatch() {
  std::vector<Share> shares = OpenShares();
  size_t budget = kMaxPicksPerRound;
  Deal(shares, &Session::HasFreeSlot, budget);
  Deal(shares, &Session::CanPrefetch, budget);
  for (const Share& share : shares) {
    if (!share.picks.empty()) Grant(share);
    if (budget == 0) sessions_.Wake(*share.session);
  }
}

std::vector<Dispatcher::Share> Dispatcher::OpenShares() {
  std::vector<Share> shares;
  for (Session* session : sessions_.TakeWoken()) {
    if (!session->HasFreeSlot() && !session->CanPrefetch()) continue;
    Share share{.session = session};
    for (uint32_t i = 0; i < session->subscriptions.size(); ++i) {
      if (!session->subscriptions[i].queue->ready.empty()) share.candidates.push_back(i);
    }
    if (share.candidates.empty()) continue;
    std::make_heap(share.candidates.begin(), share.candidates.end(), LessDeserving(*session));
    shares.push_back(std::move(share));
  }
  // The least busy first, and of those the one served longest ago.
  const auto order = [](const Share& share) {
    const Session& session = *share.session;
    return std::tuple(1.0 * session.held / session.credit.slots(), session.last_served, session.id);
  };
  std::sort(shares.begin(), shares.end(),
            [&](const Share& a, const Share& b) { return order(a) < order(b); });
  return shares;
}

void Dispatcher::Deal(std::vector<Share>& shares, bool (Session::*has_room)() const,
                      size_t& budget) {
  std::vector<Share*> hungry;
  hungry.reserve(shares.size());
  for (Share& share : shares) hungry.push_back(&share);
  while (!hungry.empty()) {
    size_t kept = 0;
    for (Share* share : hungry) {
      if (budget == 0 || !(share->session->*has_room)() || !PickOne(*share)) continue;
      --budget;
      hungry[kept++] = share;
    }
    hungry.resize(kept);
  }
}

bool Dispatcher::PickOne(Share& share) {
  Session& session = *share.session;
  std::vector<uint32_t>& heap = share.candidates;
  for (; !heap.empty(); heap.pop_back()) {
    const uint32_t place = heap.front();
    Session::Subscription& subscription = session.subscriptions[place];
    const auto front = subscription.queue->ready.Front(session.held_suspects == 0);
    // Prefetching past a task that needs a free slot would keep one from ever coming free.
    if (front && front->lane != Lane::kOrdinary && !session.HasFreeSlot()) return false;
    std::pop_heap(heap.begin(), heap.end(), LessDeserving(session));
    if (!front) continue;

    const TaskRef task = state_.tasks.Find(front->task);
    if (!lifecycle_.EndIfOverdue(task)) {
      schedule_.Withdraw(task);
      session.Count(*task, place);
      session.last_served = subscription.last_served = ++picks_made_;
      share.picks.push_back({task, place});
    }
    std::push_heap(heap.begin(), heap.end(), LessDeserving(session));
    return true;
  }
  return false;
}

void Dispatcher::Grant(const Share& share) {
  const Worker& worker = *share.session->worker;
  state_.Record([&](stored::Record& record) {
    stored::Leased& leased = *record.mutable_leased();
    leased.set_worker(worker.id);
    leased.set_lease_period(worker.lease_period.count());
    leased.set_time(ToStored(state_.now.wall));
    leased.set_first_token(Raw(next_token_));
    for (const Share::Pick& pick : share.picks) leased.add_tasks(Raw(pick.task.number));
  });
  next_token_ = Next(next_token_, share.picks.size());

  auto& grants = sessions_.NoticeFor(share.session->id).grants;
  grants.reserve(share.picks.size());
  for (const auto& [task, subscription] : share.picks) {
    Lease& lease = *state_.leases.Find(task.number);
    lease.subscription = subscription;
    lifecycle_.WatchTimeout(task, lease);
    schedule_.Place(task);
    grants.push_back({.task = state_.tasks.IdOf(task.number),
                      .token = lease.token,
                      .deadline = task->deadline,
                      .attempt = task->attempts + 1,
                      .payload_bytes = task->payload_bytes});
  }
}

}  // namespace tenure::broker
