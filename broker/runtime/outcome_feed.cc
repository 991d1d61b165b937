#include "broker/runtime/outcome_feed.h"

#include "broker/journal/task_view.h"
#include "proto/arena_message.h"
#include "proto/limits.h"
#include "proto/status_macros.h"

namespace tenure::broker {
namespace {

constexpr size_t kOutcomeOverheadBytes = 32;
// A caller that lets this much pile up must connect again, and is then served from the store.
constexpr size_t kMaxKnownBytes = 64 * kMiB;
// So that one caller's scattered IDs don't keep a reader from others.
constexpr int kMaxPagesPerRead = 256;

// Makes one message of answers from the store.
class OutcomeReader {
 public:
  explicit OutcomeReader(Archive& archive) : archive_(archive), viewer_(archive) {}

  absl::Status Add(const OutcomeFeed::Answer& answer) {
    v1::Outcome outcome;
    absl::Status status = Fill(answer, outcome);
    bytes_ += kOutcomeOverheadBytes + answer.id_text.size() + outcome.result().size() +
              outcome.error().size();
    if (absl::IsNotFound(status)) {
      response_->add_unknown_task_ids(answer.id_text);
      return absl::OkStatus();
    }
    outcome.set_task_id(answer.id_text);
    *response_->add_outcomes() = std::move(outcome);
    return status;
  }

  bool full() const {
    return bytes_ >= kTargetMessageBytes || viewer_.pages_read() >= kMaxPagesPerRead;
  }
  const std::shared_ptr<v1::AwaitResponse>& response() const { return response_; }

 private:
  absl::Status Fill(const OutcomeFeed::Answer& answer, v1::Outcome& outcome) {
    if (answer.end)
      return ReadEnd(archive_, TaskNumber{answer.end->task()}, *answer.end, true, outcome);
    if (answer.snapshot == nullptr) return NoSuchTask(answer.id_text);
    return viewer_.ReadOutcome(*answer.snapshot, kMaxResultBytes, outcome);
  }

  const Archive& archive_;
  TaskViewer viewer_;
  const std::shared_ptr<v1::AwaitResponse> response_ = std::make_shared<v1::AwaitResponse>();
  size_t bytes_ = 0;
};

size_t KnownBytes(const stored::Step& end) { return kOutcomeOverheadBytes + end.output().size(); }

}  // namespace

size_t OutcomeFeed::Expect(size_t count) {
  absl::MutexLock lock(&mutex_);
  return unanswered_ += count;
}

void OutcomeFeed::ExpectNoMore() {
  absl::MutexLock lock(&mutex_);
  expecting_ = false;
}

void OutcomeFeed::Deliver(std::vector<Answer> answers) {
  {
    absl::MutexLock lock(&mutex_);
    if (known_bytes_ > kMaxKnownBytes) {
      failure_ = absl::UnavailableError("the caller isn't reading its outcomes; call again");
      return;
    }
    for (Answer& answer : answers) {
      const bool known = answer.end && LiesInline(answer.end->output_bytes());
      if (known) known_bytes_ += KnownBytes(*answer.end);
      (known ? known_ : unread_).push_back(std::move(answer));
    }
    StartReading();
  }
  wake_();
}

Outgoing OutcomeFeed::Pull() {
  absl::MutexLock lock(&mutex_);
  if (!failure_.ok()) return {.end = failure_};
  const auto response = read_ != nullptr ? std::exchange(read_, nullptr) : PackKnown();
  if (response != nullptr) {
    unanswered_ -= response->outcomes_size() + response->unknown_task_ids_size();
  }
  StartReading();
  if (expecting_ || unanswered_ > 0) return {response};
  return {response, absl::OkStatus()};
}

std::shared_ptr<v1::AwaitResponse> OutcomeFeed::PackKnown() {
  if (known_.empty()) return nullptr;
  auto response = NewArenaMessage<v1::AwaitResponse>();
  const size_t bytes_before = known_bytes_;
  for (; !known_.empty() && bytes_before - known_bytes_ < kTargetMessageBytes; known_.pop_front()) {
    Answer& answer = known_.front();
    const stored::Step& end = answer.end.value();
    v1::Outcome& outcome = *response->add_outcomes();
    outcome.set_task_id(std::move(answer.id_text));
    failure_.Update(ReadEnd(context_.archive, TaskNumber{end.task()}, end, true, outcome));
    known_bytes_ -= KnownBytes(end);
  }
  return response;
}

void OutcomeFeed::StartReading() {
  if (reading_ || read_ != nullptr || unread_.empty() || !failure_.ok()) return;
  reading_ = true;
  context_.environment.readers.Post([self = shared_from_this()] { self->Read(); });
}

std::optional<OutcomeFeed::Answer> OutcomeFeed::TakeUnread() {
  absl::MutexLock lock(&mutex_);
  if (unread_.empty()) return std::nullopt;
  Answer answer = std::move(unread_.front());
  unread_.pop_front();
  return answer;
}

void OutcomeFeed::Read() {
  OutcomeReader reader(context_.archive);
  absl::Status status;
  while (status.ok() && !reader.full()) {
    const std::optional<Answer> answer = TakeUnread();
    if (!answer) break;
    status = reader.Add(*answer);
  }
  {
    absl::MutexLock lock(&mutex_);
    reading_ = false;
    read_ = reader.response();
    failure_.Update(status);
  }
  wake_();
}

}  // namespace tenure::broker
