#include "client/cpp/watcher.h"

#include <algorithm>
#include <utility>

#include "client/cpp/messages.h"
#include "proto/arena_message.h"
#include "proto/status_macros.h"

namespace tenure {
namespace sdk {
namespace {

// A broker sends something every 5 s.
constexpr Duration kLongestWatchSilence = std::chrono::seconds(15);

TaskEvent DecodeTaskEvent(v1::TaskEvent& message) {
  TaskEvent event{DecodeOutcome(message)};
  event.task_id = message.task_id();
  event.queue = message.queue();
  event.group = message.group();
  event.attempt = message.attempt();
  if (message.outcome() != v1::ATTEMPT_OUTCOME_UNSPECIFIED) {
    event.attempt_outcome = static_cast<AttemptOutcome>(message.outcome());
  }
  event.worker = message.worker();
  return event;
}

Event DecodeEvent(v1::Event& message) {
  Event event{.cursor = message.cursor(), .time = FromProto(message.time())};
  if (message.has_task()) event.task = DecodeTaskEvent(*message.mutable_task());
  if (message.has_group()) event.group = Decode(message.group());
  return event;
}

}  // namespace

Watcher::Watcher(std::shared_ptr<Link> link, const WatchOptions& options, Observer observer)
    : link_(std::move(link)),
      observer_(std::move(observer)),
      stop_(link_->caller.closing(), {}),
      cursor_(options.cursor),
      channel_(link_->brokers) {
  request_.set_namespace_(link_->brokers.namespace_name());
  request_.set_task_id(options.task_id);
  request_.set_group(options.group);
  request_.set_queue(options.queue);
  for (const TaskState state : options.states) {
    request_.add_states(static_cast<v1::TaskState>(state));
  }
  request_.set_cursor(options.cursor);
  request_.set_include_results(options.include_results);
  request_.set_include_progress(observer_.progress != nullptr);
}

Watcher::~Watcher() {
  Stop();
  if (thread_.joinable()) thread_.join();
}

absl::Status Watcher::Begin() {
  TENURE_RETURN_IF_ERROR(link_->caller.status());
  if (!request_.task_id().empty()) TENURE_RETURN_IF_ERROR(ValidateTaskId(request_.task_id()));
  TENURE_RETURN_IF_ERROR(ValidateStrings(request_));
  thread_ = std::thread([this] { End(Follow()); });
  MutexLock lock(mutex_);
  while (!begun_ && !end_) lock.Wait(changed_);
  return begun_ ? absl::OkStatus() : *end_;
}

absl::Status Watcher::Wait(Duration limit) {
  const Instant give_up_at = After(Clock::now(), limit);
  MutexLock lock(mutex_);
  while (!end_ && lock.Wait(changed_, give_up_at)) {
  }
  return end_.value_or(absl::DeadlineExceededError("the watch is not done yet"));
}

std::string Watcher::cursor() const {
  const MutexLock lock(mutex_);
  return cursor_;
}

absl::Status Watcher::Follow() {
  Redial redial(link_->brokers.size());
  absl::Status status;
  do {
    status = Attach(redial);
  } while (absl::IsUnavailable(status) && PauseToRedial(redial, GiveUpAt(), stop_token_));
  if (!stopped()) return status;
  TENURE_RETURN_IF_ERROR(link_->caller.status());
  return absl::CancelledError("the watch was stopped");
}

absl::Status Watcher::Attach(Redial& redial) {
  request_.set_cursor(cursor());
  Exchange exchange(channel_, "/tenure.v1.BrokerService/Watch",
                    {.head = request_.SerializeAsString()},
                    std::min(Clock::now() + redial.connect_limit(), GiveUpAt()));
  while (true) {
    const auto response = NewArenaMessage<v1::WatchResponse>();
    absl::Status status = exchange.Receive(
        response.get(), std::min(Clock::now() + kLongestWatchSilence, GiveUpAt()), stop_token_);
    if (!status.ok()) return exchange.ended_cleanly() ? absl::OkStatus() : status;
    redial.Reset();
    Deliver(*response);
  }
}

void Watcher::Deliver(v1::WatchResponse& response) {
  if (response.events().empty()) Advance(response.cursor());
  {
    const MutexLock lock(mutex_);
    if (!std::exchange(begun_, true)) changed_.notify_all();
  }
  for (v1::Event& event : *response.mutable_events()) {
    if (stopped()) return;
    if (observer_.next) observer_.next(DecodeEvent(event));
    Advance(event.cursor());
  }
  Advance(response.cursor());
  for (const v1::TaskProgress& progress : response.progress()) {
    if (stopped() || !observer_.progress) return;
    observer_.progress({Decode(progress.progress()), progress.task_id(), progress.attempt()});
  }
}

void Watcher::Advance(const std::string& cursor) {
  const MutexLock lock(mutex_);
  if (!cursor.empty()) cursor_ = cursor;
}

void Watcher::End(const absl::Status& status) {
  const bool begun = GiveUpAt() == kNever;
  if (status.ok() && observer_.done) observer_.done();
  if (!status.ok() && !absl::IsCancelled(status) && begun && observer_.error) {
    observer_.error(status);
  }
  const MutexLock lock(mutex_);
  end_ = status;
  changed_.notify_all();
}

Instant Watcher::GiveUpAt() const {
  const MutexLock lock(mutex_);
  return begun_ ? kNever : start_ + link_->patience.limit();
}

}  // namespace sdk

Subscription::Subscription(std::unique_ptr<sdk::Watcher> watcher) : watcher_(std::move(watcher)) {}

Subscription::Subscription(Subscription&&) noexcept = default;

Subscription& Subscription::operator=(Subscription&&) noexcept = default;

Subscription::~Subscription() = default;

void Subscription::Stop() const { watcher_->Stop(); }

absl::Status Subscription::Wait(Duration limit) const { return watcher_->Wait(limit); }

std::string Subscription::cursor() const { return watcher_->cursor(); }

}  // namespace tenure
