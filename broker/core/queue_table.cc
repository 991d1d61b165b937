#include "broker/core/queue_table.h"

#include <utility>

namespace tenure::broker {
namespace {

bool IsConfigured(const v1::QueueSettings& settings) {
  return settings.paused() || settings.concurrency() != 0 || settings.rate().count() != 0 ||
         settings.cap() != 0 || settings.cap_per_key() != 0 ||
         settings.defaults().ByteSizeLong() != 0;
}

}  // namespace

QueueTable::QueueTable(State& state) : state_(state) {
  for (const stored::Setting& setting : state.loaded_settings) {
    if (!setting.has_queue()) continue;
    Queue& queue = Acquire(setting.queue().name());
    Configure(queue, setting.queue().settings(), TokenBucket::Start::kEmpty);
    Release(queue);
  }
}

Queue& QueueTable::Acquire(const std::string& name) {
  std::unique_ptr<Queue>& queue = queues_[name];
  if (queue == nullptr) queue = std::make_unique<Queue>(Queue{.name = name, .serial = ++serials_});
  ++queue->users;
  return *queue;
}

void QueueTable::Release(Queue& queue) {
  if (--queue.users == 0) Stir(queue);
}

Queue* QueueTable::Find(const std::string& name) const {
  const auto queue = queues_.find(name);
  return queue == queues_.end() ? nullptr : queue->second.get();
}

bool QueueTable::HasSettings(const std::string& name) const {
  const Queue* queue = Find(name);
  return queue != nullptr && IsConfigured(queue->settings);
}

void QueueTable::Update(const std::string& name, const v1::QueueSettings& changes) {
  Queue& queue = Acquire(name);
  stored::Setting row;
  row.mutable_queue()->set_name(name);
  v1::QueueSettings& settings = *row.mutable_queue()->mutable_settings() = queue.settings;
  if (changes.has_rate()) settings.clear_rate();
  if (changes.has_defaults()) settings.clear_defaults();
  settings.MergeFrom(changes);
  state_.SaveSetting("q" + name, IsConfigured(settings) ? &row : nullptr);
  Configure(queue, std::move(settings), TokenBucket::Start::kFull);
  Release(queue);
}

// Settings count as a user.
void QueueTable::Configure(Queue& queue, v1::QueueSettings settings, TokenBucket::Start start) {
  const int gained = int{IsConfigured(settings)} - int{IsConfigured(queue.settings)};
  queue.users += gained;
  configured_ += gained;
  queue.bucket.SetRate(settings.rate(), state_.now.up, start);
  queue.settings = std::move(settings);
  SetTimer(queue, Uptime::max());
  Unstall(queue);
}

bool QueueTable::MayLease(Queue& queue) {
  if (queue.settings.paused() || queue.at_concurrency()) return false;
  if (!queue.bucket.limited()) return true;
  const Uptime next_token = queue.bucket.TimeOfLevel(1);
  if (next_token > state_.now.up) SetTimer(queue, next_token);
  return next_token <= state_.now.up;
}

void QueueTable::SetTimer(Queue& queue, Uptime time) {
  timers_.Remove(std::exchange(queue.next_token, time), {queue.serial, &queue});
  timers_.Add(time, {queue.serial, &queue});
}

bool QueueTable::FireTimer() {
  const auto due = timers_.PopDue(state_.now.up);
  if (due) Unstall(*due->second);
  return due.has_value();
}

void QueueTable::TakeStirred(std::vector<SessionId>& sessions) {
  for (Queue* queue : std::exchange(stirred_, {})) {
    queue->stirred = false;
    if (queue->users == 0) {
      queues_.erase(queues_.find(queue->name));
    } else if (queue->has_ready()) {
      sessions.insert(sessions.end(), queue->subscribers.begin(), queue->subscribers.end());
    }
  }
}

}  // namespace tenure::broker
