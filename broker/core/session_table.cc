#include "broker/core/session_table.h"

#include <algorithm>

#include "broker/core/retry_rules.h"

namespace tenure::broker {
namespace {

template <typename Item>
void SortDistinct(std::vector<Item>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace

void Session::Count(const Task& task, std::optional<uint32_t> subscription) {
  ++held;
  held_bytes += task.payload_bytes;
  if (IsSuspect(task)) ++held_suspects;
  if (subscription) ++subscriptions[*subscription].held;
}

void Session::Uncount(const Task& task, std::optional<uint32_t> subscription) {
  --held;
  held_bytes -= task.payload_bytes;
  if (IsSuspect(task)) --held_suspects;
  if (subscription) --subscriptions[*subscription].held;
}

Session* SessionTable::Find(SessionId id) {
  const auto session = sessions_.find(id);
  return session == sessions_.end() ? nullptr : &session->second;
}

Session& SessionTable::Open(SessionId id, Worker& worker, const v1::Hello& hello) {
  Session& session = sessions_[id];
  session.id = id;
  session.worker = &worker;
  worker.session = id;

  std::vector<std::string> names(hello.queues().begin(), hello.queues().end());
  SortDistinct(names);
  for (const std::string& name : names) {
    Queue& queue = queues_.Acquire(name);
    queue.subscribers.insert(id);
    session.subscriptions.push_back({.queue = &queue});
  }
  for (const TaskNumber number : worker.HeldTasks()) {
    const Task& task = *state_.tasks.Find(number);
    const std::string& queue = state_.tasks.PolicyOf(task).queue();
    const auto name = std::lower_bound(names.begin(), names.end(), queue);
    Lease& lease = *state_.leases.Find(number);
    lease.subscription.reset();
    if (name != names.end() && *name == queue) lease.subscription = name - names.begin();
    session.Count(task, lease.subscription);
  }
  return session;
}

void SessionTable::Close(Worker& worker, absl::Status status) {
  if (!worker.session) return;
  const SessionId id = *worker.session;
  worker.session.reset();
  Session& session = *Find(id);
  SetCredit(session, {});
  for (const Session::Subscription& subscription : session.subscriptions) {
    subscription.queue->subscribers.erase(id);
    queues_.Release(*subscription.queue);
  }
  sessions_.erase(id);
  NoticeFor(id).close = std::move(status);
}

void SessionTable::SetCredit(Session& session, const v1::Credit& credit) {
  const auto total = [](const v1::Credit& each) -> uint64_t {
    return each.slots() == 0 ? 0 : each.slots() + each.prefetch_tasks();
  };
  for (const Session::Subscription& subscription : session.subscriptions) {
    Queue& queue = *subscription.queue;
    queue.credit += total(credit) - total(session.credit);
    if (!queue.reservations.empty() || !queue.deferred_gates.empty()) queues_.Stir(queue);
  }
  session.credit = credit;
  Wake(session);
}

void SessionTable::LeaseEnding(const Lease& lease, const Task& task) {
  if (!lease.worker->session) return;
  Session& session = *Find(*lease.worker->session);
  session.Uncount(task, lease.subscription);
  Wake(session);
}

void SessionTable::Wake(Session& session) {
  if (std::exchange(session.woken, true)) return;
  woken_.push_back(session.id);
  for (const Session::Subscription& subscription : session.subscriptions) {
    if (subscription.queue->stalled) queues_.Unstall(*subscription.queue);
  }
}

std::vector<Session*> SessionTable::TakeWoken() {
  queues_.TakeStirred(woken_);
  SortDistinct(woken_);
  std::vector<Session*> sessions;
  for (const SessionId id : woken_) {
    if (Session* session = Find(id)) {
      session->woken = false;
      sessions.push_back(session);
    }
  }
  woken_.clear();
  return sessions;
}

void SessionTable::Stop(const Lease& lease, v1::StopReason reason) {
  if (lease.worker->session)
    NoticeFor(*lease.worker->session).stops.push_back({lease.token, reason});
}

}  // namespace tenure::broker
