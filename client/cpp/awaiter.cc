#include "client/cpp/awaiter.h"

#include <utility>

#include "client/cpp/messages.h"
#include "proto/limits.h"
#include "tenure/v1/broker.pb.h"

namespace tenure::sdk {
namespace {

// Keeps a request well under kTargetMessageBytes.
constexpr int kIdsPerRequest = 4096;

}  // namespace

Awaiter::Awaiter(Brokers& brokers, const Patience& patience)
    : brokers_(brokers),
      patience_(patience),
      last_error_(brokers.NoAnswer()),
      stream_(brokers, *this,
              {"/tenure.v1.BrokerService/Await", &v1::AwaitResponse::default_instance()}) {}

void Awaiter::Subscribe(absl::Span<Subscription> subscriptions) {
  bool closed = false;
  {
    const MutexLock lock(mutex_);
    closed = closed_;
    if (waiting_.empty()) waiting_since_ = Clock::now();
    for (auto& [task_id, done] : subscriptions) {
      Callbacks& callbacks = waiting_[task_id];
      if (callbacks.empty()) unsent_.push_back(std::move(task_id));
      callbacks.push_back(std::move(done));
    }
  }
  if (closed) {
    FailAll(ClientDestroyed());
  } else {
    stream_.Pump();
  }
}

void Awaiter::Close() {
  stream_.Close();
  {
    const MutexLock lock(mutex_);
    closed_ = true;
  }
  FailAll(ClientDestroyed());
}

Protocol::Plan Awaiter::Tick(Instant now) {
  {
    const MutexLock lock(mutex_);
    if (waiting_.empty()) return {};
    if (brokers_.reached()) return {.wants_call = true};
    const Instant give_up_at = waiting_since_ + patience_.limit();
    if (now < give_up_at) return {.wake_at = give_up_at, .wants_call = true};
  }
  FailAll(last_error_);
  return {};
}

void Awaiter::OnOpen() {
  const MutexLock lock(mutex_);
  if (unsent_.size() == waiting_.size()) return;
  unsent_.clear();
  for (const auto& [task_id, callbacks] : waiting_) unsent_.push_back(task_id);
}

std::optional<Outgoing> Awaiter::NextRequest() {
  v1::AwaitRequest request;
  {
    const MutexLock lock(mutex_);
    while (!unsent_.empty() && request.task_ids_size() < kIdsPerRequest &&
           waiting_.size() < unsent_.size() + kMaxAwaitedTasks) {
      request.add_task_ids(std::move(unsent_.front()));
      unsent_.pop_front();
    }
  }
  if (request.task_ids().empty()) return std::nullopt;
  request.set_namespace_(brokers_.namespace_name());
  return Outgoing{.head = request.SerializeAsString()};
}

void Awaiter::OnResponse(std::shared_ptr<google::protobuf::MessageLite> message) {
  auto& response = static_cast<v1::AwaitResponse&>(*message);
  for (v1::Outcome& outcome : *response.mutable_outcomes()) {
    Deliver(outcome.task_id(), DecodeOutcome(outcome));
  }
  for (const std::string& task_id : response.unknown_task_ids()) {
    Deliver(task_id, NoSuchTask(task_id));
  }
}

void Awaiter::OnClose(const absl::Status& status) {
  if (!status.ok()) last_error_ = status;
  if (!IsTransient(status)) FailAll(status);
}

void Awaiter::Deliver(const std::string& task_id, const absl::StatusOr<Outcome>& outcome) {
  Callbacks callbacks;
  {
    const MutexLock lock(mutex_);
    if (auto entry = waiting_.extract(task_id)) callbacks = std::move(entry.mapped());
  }
  for (const Task::DoneFunction& done : callbacks) done(outcome);
}

void Awaiter::FailAll(const absl::Status& status) {
  absl::flat_hash_map<std::string, Callbacks> failed;
  {
    const MutexLock lock(mutex_);
    failed.swap(waiting_);
    unsent_.clear();
  }
  for (const auto& [task_id, callbacks] : failed) {
    for (const Task::DoneFunction& done : callbacks) done(status);
  }
}

}  // namespace tenure::sdk
