#include "broker/service/replies.h"

#include "proto/limits.h"

namespace tenure::broker {

Replies::Ticket Replies::Reserve(size_t request_bytes) {
  absl::MutexLock lock(&mutex_);
  places_.push_back({request_bytes});
  unanswered_bytes_ += request_bytes;
  return Ticket{pulled_ + places_.size() - 1};
}

void Replies::Fill(Ticket ticket, Outgoing reply) {
  {
    absl::MutexLock lock(&mutex_);
    places_[static_cast<uint64_t>(ticket) - pulled_].reply = std::move(reply);
  }
  wake_();
}

void Replies::SendAside(Outgoing aside) {
  {
    absl::MutexLock lock(&mutex_);
    aside_ = std::move(aside);
  }
  wake_();
}

Outgoing Replies::Pull() {
  absl::MutexLock lock(&mutex_);
  if (aside_) return std::exchange(aside_, std::nullopt).value();
  if (places_.empty() || !places_.front().reply) return {};
  Outgoing reply = std::move(places_.front().reply).value();
  unanswered_bytes_ -= places_.front().request_bytes;
  places_.pop_front();
  ++pulled_;
  return reply;
}

bool Replies::full() const {
  absl::MutexLock lock(&mutex_);
  return places_.size() >= kMaxUnansweredRequests || unanswered_bytes_ >= kMaxUnansweredBytes;
}

}  // namespace tenure::broker
