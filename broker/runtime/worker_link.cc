#include "broker/runtime/worker_link.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "proto/arena_message.h"
#include "proto/limits.h"

namespace tenure::broker {

void WorkerLink::Deliver(WorkerNotice notice) {
  {
    absl::MutexLock lock(&mutex_);
    greeted_ = true;
    for (const Grant& grant : notice.grants) parcels_.push_back({.grant = grant});
    stops_.insert(stops_.end(), notice.stops.begin(), notice.stops.end());
    refused_.insert(refused_.end(), notice.refused.begin(), notice.refused.end());
    confirmed_reports_ = std::max(confirmed_reports_, notice.confirmed_reports);
    if (end_ || notice.close) CloseLocked(notice.close.value_or(absl::OkStatus()));
  }
  wake_();
}

void WorkerLink::EchoHeartbeat(uint64_t heartbeat) {
  {
    absl::MutexLock lock(&mutex_);
    heartbeat_ = heartbeat;
  }
  wake_();
}

void WorkerLink::Close(absl::Status status) {
  absl::MutexLock lock(&mutex_);
  CloseLocked(std::move(status));
}

void WorkerLink::CloseLocked(absl::Status status) {
  if (!end_) end_ = std::move(status);
  if (parcels_.empty()) return;
  std::vector<Grant> unsent;
  unsent.reserve(parcels_.size());
  for (const Parcel& parcel : parcels_) unsent.push_back(parcel.grant);
  parcels_.clear();
  context_.loop.Post([&engine = context_.engine, unsent = std::move(unsent)] {
    engine.workers().ReturnUnsent(unsent);
  });
}

Outgoing WorkerLink::Pull() {
  absl::MutexLock lock(&mutex_);
  const bool has_heartbeat = greeted_ && heartbeat_ != 0;
  const bool has_news = has_heartbeat || confirmed_reports_ != 0;
  if (!has_news && stops_.empty() && (parcels_.empty() || reading_)) return {.end = end_};

  const auto response = NewArenaMessage<v1::WorkResponse>();
  PackLeases(*response);
  PackStops(*response);
  if (!has_news && response->leases().empty() && response->stops().empty()) return {.end = end_};
  if (has_heartbeat) response->set_heartbeat(std::exchange(heartbeat_, 0));
  response->set_confirmed_reports(std::exchange(confirmed_reports_, 0));
  for (const LeaseToken token : std::exchange(refused_, {}))
    response->add_refused_leases(Raw(token));
  return {response, end_};
}

void WorkerLink::PackLeases(v1::WorkResponse& response) {
  if (reading_ || parcels_.empty()) return;
  const WallTime now = context_.environment.wall_clock();
  ParcelLoader loader(context_.archive);
  for (size_t bytes = 0; !parcels_.empty(); parcels_.pop_front()) {
    Parcel& parcel = parcels_.front();
    if (!loader.LoadFromCache(parcel)) {
      StartReading();
      return;
    }
    if (bytes > 0 && bytes + parcel.bytes() > kTargetMessageBytes) return;
    bytes += loader.Unpack(parcel, now, *response.add_leases());
  }
}

void WorkerLink::PackStops(v1::WorkResponse& response) {
  // A stop waits for its lease. No token is 0.
  const LeaseToken first_unsent = parcels_.empty() ? LeaseToken{} : parcels_.front().grant.token;
  const LeaseToken last_unsent = parcels_.empty() ? LeaseToken{} : parcels_.back().grant.token;
  std::erase_if(stops_, [&](const StopOrder& order) {
    if (first_unsent != LeaseToken{} && order.token >= first_unsent && order.token <= last_unsent)
      return false;
    v1::Stop& stop = *response.add_stops();
    stop.set_lease(Raw(order.token));
    stop.set_reason(order.reason);
    return true;
  });
}

void WorkerLink::StartReading() {
  std::vector<Parcel> wanted;
  size_t bytes = 0;
  for (const Parcel& parcel : parcels_) {
    if (bytes >= kTargetMessageBytes) break;
    bytes += parcel.bytes();
    wanted.push_back({.grant = parcel.grant});
  }
  reading_ = true;
  context_.environment.readers.Post(
      [self = shared_from_this(), wanted = std::move(wanted)]() mutable {
        self->Read(std::move(wanted));
      });
}

void WorkerLink::Read(std::vector<Parcel> parcels) {
  ParcelLoader loader(context_.archive);
  absl::Status status;
  size_t loaded = 0;
  for (; loaded < parcels.size() && !loader.full(); ++loaded) {
    status = loader.Load(parcels[loaded]);
    if (!status.ok()) break;
  }
  {
    absl::MutexLock lock(&mutex_);
    reading_ = false;
    if (!status.ok()) {
      CloseLocked(absl::DataLossError(absl::StrCat("the broker can't read task ",
                                                   FormatTaskId(parcels[loaded].grant.task), ": ",
                                                   status.message())));
    }
    if (!end_) std::move(parcels.data(), parcels.data() + loaded, parcels_.begin());
  }
  wake_();
}

}  // namespace tenure::broker
