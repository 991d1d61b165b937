#include "worker/work_stream.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "client/cpp/log.h"

namespace tenure::sdk {
namespace {

constexpr int kHeartbeatsPerPeriod = 4;

bool SameCredit(const v1::Credit& a, const v1::Credit& b) {
  return a.slots() == b.slots() && a.prefetch_tasks() == b.prefetch_tasks() &&
         a.prefetch_bytes() == b.prefetch_bytes();
}

}  // namespace

WorkStream::WorkStream(Brokers& brokers, const WorkerOptions& options, v1::Hello hello,
                       const Handlers& handlers, std::function<void(absl::Status)> on_end)
    : brokers_(brokers),
      options_(options),
      on_end_(std::move(on_end)),
      hello_(std::move(hello)),
      // A broker that is back must hear from the worker well within a lease period.
      stream_(brokers, *this,
              {"/tenure.v1.BrokerService/Work", &v1::WorkResponse::default_instance(),
               std::min(Redial::kLongestWait, options.lease_period / kHeartbeatsPerPeriod)}),
      progress_(stream_),
      pool_(options, handlers, outbox_, progress_, stream_) {}

void WorkStream::Leave() {
  leaving_ = true;
  stream_.Wake();
}

Protocol::Plan WorkStream::Tick(Instant now) {
  Plan plan{.wake_at = pool_.Tick(now)};
  // With no call ever opened, no broker can think that this worker holds anything.
  if (leaving_ && hello_.connection() == 0) End(absl::OkStatus());
  plan.wants_call = !ended_;
  if (!open_) return plan;
  const Instant silent_at = heard_at_ + options_.lease_period;
  if (now >= silent_at) {
    plan.hang_up = absl::StrCat("nothing has arrived for ", DurationText(options_.lease_period));
    return plan;
  }
  const MutexLock lock(mutex_);
  if (now >= heartbeat_at_) {
    heartbeat_at_ = now + options_.lease_period / kHeartbeatsPerPeriod;
    head_.set_heartbeat(++heartbeats_);
    unechoed_.push_back(now);
  }
  // News that is still unsent is followed by a write, and so by another Tick.
  if (head_.progress().empty())
    plan.wake_at = std::min(plan.wake_at, progress_.Collect(now, &head_));
  plan.wake_at = std::min({plan.wake_at, heartbeat_at_, silent_at});
  return plan;
}

void WorkStream::OnOpen() {
  open_ = true;
  opened_at_ = heard_at_ = heartbeat_at_ = Clock::now();
  unechoed_.clear();
  progress_.Rewind();
  hello_.set_connection(hello_.connection() + 1);
  outbox_.Rewind();
  // The last call is over, so no lease can arrive that this list would miss.
  std::vector<uint64_t> held;
  pool_.AppendTokens(&held);
  outbox_.AppendTokens(&held);
  std::sort(held.begin(), held.end());

  const MutexLock lock(mutex_);
  head_.Clear();
  *head_.mutable_hello() = hello_;
  head_.mutable_hello()->mutable_held_leases()->Add(held.begin(),
                                                    std::unique(held.begin(), held.end()));
  credit_sent_.Clear();
  goodbye_sent_ = false;
}

std::optional<Outgoing> WorkStream::NextRequest() {
  const MutexLock lock(mutex_);
  if (goodbye_sent_) return std::nullopt;
  const bool leaving = leaving_;
  // The credit is read after the reports, so that a hand-back never travels with the credit from
  // before it, which would fetch the same tasks again.
  std::shared_ptr<const std::string> reports = outbox_.Next(/*even_partial=*/leaving);
  if (const v1::Credit credit = pool_.credit(); !SameCredit(credit, credit_sent_)) {
    *head_.mutable_credit() = credit_sent_ = credit;
  }
  goodbye_sent_ = leaving && outbox_.all_sent();
  head_.set_goodbye(goodbye_sent_);
  Outgoing request{head_.SerializeAsString(), std::move(reports)};
  if (request.head.empty() && request.body == nullptr) return std::nullopt;
  head_.Clear();
  return request;
}

void WorkStream::OnResponse(std::shared_ptr<google::protobuf::MessageLite> message) {
  const auto response = std::static_pointer_cast<const v1::WorkResponse>(std::move(message));
  heard_at_ = Clock::now();
  connected_ = true;
  if (std::exchange(outage_logged_, false)) {
    Log(options_.log, "connected to the broker at " + brokers_.address(brokers_.current()));
  }
  outbox_.Confirm(*response);
  NoteRenewal(*response);
  // The goodbye hands back whatever has not been reported.
  if (leaving_) return;
  if (!response->leases().empty()) pool_.Add(response, heard_at_);
  if (response->stops().empty()) return;
  if (const size_t lost = pool_.Stop(response->stops()); lost > 0) {
    Log(options_.log, absl::StrCat("lost the lease of ", lost, " running task(s); stopping them"));
  }
}

void WorkStream::OnClose(const absl::Status& status) {
  const bool was_open = std::exchange(open_, false);
  connected_ = false;
  if (absl::IsInvalidArgument(status)) {
    End(status);
  } else if (leaving_ && outbox_.empty() && (status.ok() || !was_open)) {
    // The goodbye alone is worth one more attempt, but no waiting.
    End(absl::OkStatus());
  } else if (!std::exchange(outage_logged_, true)) {
    Log(options_.log, absl::StrCat(status.ok() ? "the broker ended the stream" : status.message(),
                                   "; will keep trying"));
  }
}

void WorkStream::NoteRenewal(const v1::WorkResponse& response) {
  // Any response shows that the hello has arrived, which renews the leases too.
  Instant sent_at = opened_at_;
  while (!unechoed_.empty() && heartbeats_ - unechoed_.size() < response.heartbeat()) {
    sent_at = unechoed_.front();
    unechoed_.pop_front();
  }
  pool_.NoteRenewed(sent_at);
}

void WorkStream::End(absl::Status status) {
  if (!std::exchange(ended_, true)) on_end_(std::move(status));
}

}  // namespace tenure::sdk
