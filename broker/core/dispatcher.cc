#include "broker/core/dispatcher.h"

#include <algorithm>
#include <tuple>

namespace tenure::broker {
namespace {

constexpr size_t kMaxPicksPerRound = 16'384;
// Doomed tasks at the front of a queue are ended on the way, but only so many, to keep commits
// short.
constexpr size_t kMaxEndedPerRound = 256;

// Orders a heap of places in `session.subscriptions`.
auto LessDeserving(const Session& session) {
  return [&all = session.subscriptions](uint32_t a, uint32_t b) {
    return std::tie(all[a].held, all[a].last_served, a) >
           std::tie(all[b].held, all[b].last_served, b);
  };
}

// The line whose front the session should get next, or null.
ReadyQueue* LineFor(const Session& session, Queue& queue) {
  if (queue.suspects.empty() || session.held_suspects > 0) {
    return queue.ready.empty() ? nullptr : &queue.ready;
  }
  const bool ready_first =
      !queue.ready.empty() && queue.ready.Front()->Precedes(*queue.suspects.Front());
  return ready_first ? &queue.ready : &queue.suspects;
}

// Prefetched, it could be lost unstarted with its worker, take others down, or start in a burst.
bool NeedsFreeSlot(const Task& task, const Binding& binding) {
  return binding.policy->at_most_once() || IsSuspect(task) || binding.IsRateLimited();
}

}  // namespace

void Dispatcher::Dispatch() {
  parts_.gatekeeper.Advance();
  ended_ = 0;
  std::vector<Share> shares = OpenShares();
  size_t budget = kMaxPicksPerRound;
  Deal(shares, &Session::HasFreeSlot, budget);
  Deal(shares, &Session::CanPrefetch, budget);
  cut_short_ = budget == 0 || ended_ == kMaxEndedPerRound;
  parts_.gatekeeper.TakeBackUnused();
  Camera camera(state_);
  for (const Share& share : shares) {
    if (!share.picks.empty()) Grant(share, camera);
    if (cut_short_) parts_.sessions.Wake(*share.session);
  }
}

std::vector<Dispatcher::Share> Dispatcher::OpenShares() {
  std::vector<Share> shares;
  for (Session* session : parts_.sessions.TakeWoken()) {
    if (!session->HasFreeSlot() && !session->CanPrefetch()) continue;
    Share share{.session = session};
    for (uint32_t i = 0; i < session->subscriptions.size(); ++i) {
      if (session->subscriptions[i].queue->has_ready()) share.candidates.push_back(i);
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
      if (budget == 0 || !(share->session->*has_room)() || !TryOne(*share)) continue;
      --budget;
      hungry[kept++] = share;
    }
    hungry.resize(kept);
  }
}

// Takes one task off one of the session's queues, if not always for the session. False if there is
// none to take.
bool Dispatcher::TryOne(Share& share) {
  Session& session = *share.session;
  std::vector<uint32_t>& heap = share.candidates;
  for (; !heap.empty(); heap.pop_back()) {
    const uint32_t place = heap.front();
    Queue& queue = *session.subscriptions[place].queue;
    ReadyQueue* line = LineFor(session, queue);
    if (line == nullptr || !queues_.MayLease(queue)) {
      std::pop_heap(heap.begin(), heap.end(), LessDeserving(session));
      continue;
    }
    const ReadyQueue::Place front = line->Front().value();
    const TaskRef task = state_.tasks.Find(front.task);
    // Prefetching past a task that needs a free slot would keep one from ever coming free.
    if (!session.HasFreeSlot() && NeedsFreeSlot(*task, parts_.bindings.Of(*task))) return false;
    std::pop_heap(heap.begin(), heap.end(), LessDeserving(session));
    const bool doomed = lifecycle_.DoomOf(task) != v1::END_REASON_UNSPECIFIED;
    if (doomed && ended_ == kMaxEndedPerRound) continue;
    line->Served(front);
    if (doomed) {
      lifecycle_.EndIfDoomed(task);
      ++ended_;
    } else {
      Offer(task, place, share);
    }
    session.subscriptions[place].last_served = ++picks_made_;
    std::push_heap(heap.begin(), heap.end(), LessDeserving(session));
    return true;
  }
  return false;
}

void Dispatcher::Offer(TaskRef task, uint32_t subscription, Share& share) {
  parts_.agenda.Withdraw(task);
  if (!parts_.gatekeeper.Pass(task)) {
    parts_.agenda.Place(task);
    return;
  }
  parts_.gatekeeper.LeaseBegan(parts_.bindings.Of(*task));
  share.session->Count(*task, subscription);
  share.session->last_served = ++picks_made_;
  share.picks.push_back({task, subscription});
}

void Dispatcher::Grant(const Share& share, Camera& camera) {
  const Worker& worker = *share.session->worker;
  state_.Record([&](stored::Record& record) {
    stored::Leased& leased = *record.mutable_leased();
    leased.set_worker(worker.id);
    leased.set_lease_period(worker.lease_period.count());
    leased.set_time(ToStored(state_.now.wall));
    leased.set_first_token(Raw(next_token_));
    for (const auto& [task, subscription] : share.picks) {
      leased.add_tasks(Raw(task.number));
      leased.add_labels(lifecycle_.LabelOf(task));
      leased.add_attempts(task->attempts + 1);
    }
  });
  next_token_ = Next(next_token_, share.picks.size());

  auto& grants = parts_.sessions.NoticeFor(share.session->id).grants;
  grants.reserve(share.picks.size());
  for (const auto& [task, subscription] : share.picks) {
    Lease& lease = *state_.leases.Find(task.number);
    lease.subscription = subscription;
    lifecycle_.WatchTimeout(task, lease);
    parts_.agenda.Place(task);
    grants.push_back({.task = state_.tasks.IdOf(task.number),
                      .token = lease.token,
                      .deadline = task->deadline,
                      .attempt = task->attempts + 1,
                      .payload_bytes = task->payload_bytes,
                      .exclusive = parts_.bindings.Of(*task).IsExclusive()});
    if (!task->has_inputs) continue;
    auto inputs = std::make_shared<std::vector<TaskSnapshot>>();
    for (const TaskId input : state_.tasks.InputsOf(task)) inputs->push_back(camera.Take(input));
    grants.back().inputs = std::move(inputs);
  }
}

}  // namespace tenure::broker
