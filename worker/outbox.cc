#include "worker/outbox.h"

#include <google/protobuf/io/coded_stream.h>

#include <algorithm>

#include "proto/limits.h"

namespace tenure::sdk {
namespace {

constexpr size_t kReportsPerMessage = 2048;
// One message syncs while the broker reads the next.
constexpr size_t kPartialMessagesInFlight = 2;

// Appends what a WorkRequest with only this report would serialize to. Its size must be cached.
void AppendAsRequest(const v1::Report& report, size_t report_bytes, std::string* out) {
  using Coded = google::protobuf::io::CodedOutputStream;
  constexpr uint32_t kLengthDelimited = 2;
  constexpr uint32_t kTag = v1::WorkRequest::kReportsFieldNumber << 3 | kLengthDelimited;
  const size_t start = out->size();
  out->resize(start + Coded::VarintSize32(kTag) + Coded::VarintSize64(report_bytes) + report_bytes);
  auto* next = reinterpret_cast<uint8_t*>(out->data() + start);
  next = Coded::WriteVarint64ToArray(report_bytes, Coded::WriteTagToArray(kTag, next));
  report.SerializeWithCachedSizesToArray(next);
}

}  // namespace

Outbox::Urgency Outbox::Add(const v1::Report& report) {
  const size_t bytes = report.ByteSizeLong();
  const MutexLock lock(mutex_);
  if (messages_.empty() || messages_.back().sealed) messages_.emplace_back();
  Message& open = messages_.back();
  AppendAsRequest(report, bytes, open.body.get());
  open.entries.push_back({report.lease(), report.outcome() == v1::ATTEMPT_OUTCOME_NOT_STARTED ||
                                              report.outcome() == v1::ATTEMPT_OUTCOME_INTERRUPTED});
  open.sealed =
      open.entries.size() >= kReportsPerMessage || open.body->size() >= kTargetMessageBytes;
  // A full message that is waiting for the stream has been announced already.
  if (sent_ + 1 < messages_.size()) return Urgency::kCannotSend;
  return UrgencyLocked();
}

void Outbox::AddNotStarted(uint64_t token) {
  v1::Report report;
  report.set_lease(token);
  report.set_outcome(v1::ATTEMPT_OUTCOME_NOT_STARTED);
  Add(report);
}

void Outbox::CountRefused() {
  const MutexLock lock(mutex_);
  ++stats_.refused;
}

Outbox::Urgency Outbox::UrgencyLocked() const {
  if (sent_ == messages_.size()) return Urgency::kCannotSend;
  if (messages_[sent_].sealed) return Urgency::kFull;
  return sent_ < kPartialMessagesInFlight ? Urgency::kCanSend : Urgency::kCannotSend;
}

std::shared_ptr<const std::string> Outbox::Next(bool even_partial) {
  const MutexLock lock(mutex_);
  if (even_partial ? sent_ == messages_.size() : UrgencyLocked() == Urgency::kCannotSend) {
    return nullptr;
  }
  Message& message = messages_[sent_++];
  message.sealed = true;
  return message.body;
}

void Outbox::Confirm(const v1::WorkResponse& response) {
  const MutexLock lock(mutex_);
  refused_.insert(response.refused_leases().begin(), response.refused_leases().end());
  while (sent_ > 0 &&
         forgotten_ + messages_.front().entries.size() <= response.confirmed_reports()) {
    for (const Entry& entry : messages_.front().entries) {
      const bool refused = !refused_.empty() && refused_.erase(entry.token) > 0;
      ++(entry.hand_back ? stats_.handed_back : refused ? stats_.refused : stats_.confirmed);
    }
    forgotten_ += messages_.front().entries.size();
    messages_.pop_front();
    --sent_;
  }
}

void Outbox::Rewind() {
  const MutexLock lock(mutex_);
  sent_ = 0;
  forgotten_ = 0;
  refused_.clear();
}

void Outbox::AppendTokens(std::vector<uint64_t>* tokens) const {
  const MutexLock lock(mutex_);
  for (const Message& message : messages_) {
    for (const Entry& entry : message.entries) tokens->push_back(entry.token);
  }
}

bool Outbox::all_sent() const {
  const MutexLock lock(mutex_);
  return sent_ == messages_.size();
}

bool Outbox::empty() const {
  const MutexLock lock(mutex_);
  return messages_.empty();
}

size_t Outbox::CountOutcomes() const {
  const MutexLock lock(mutex_);
  size_t outcomes = 0;
  for (const Message& message : messages_) {
    outcomes += std::count_if(message.entries.begin(), message.entries.end(),
                              [](const Entry& entry) { return !entry.hand_back; });
  }
  return outcomes;
}

WorkerStats Outbox::stats() const {
  const MutexLock lock(mutex_);
  return stats_;
}

}  // namespace tenure::sdk
