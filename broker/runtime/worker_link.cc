#include "broker/runtime/worker_link.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "proto/arena_message.h"
#include "proto/limits.h"
#include "proto/status_macros.h"
#include "proto/time.h"

namespace tenure::broker {
namespace {

constexpr size_t kLeaseOverheadBytes = 48;
// A read holds this many rows at most, however scattered its tasks are.
constexpr size_t kMaxRowBytesPerRead = 8 * kMiB;

// Returns about how many bytes the lease takes.
size_t FillLease(const Grant& grant, const Spec& spec, std::string large_payload, WallTime now,
                 v1::Lease& lease) {
  const v1::NewTask& form = *spec.form;
  lease.set_token(Raw(grant.token));
  lease.set_task_id(FormatTaskId(grant.task));
  lease.set_queue(form.queue());
  lease.set_attempt(grant.attempt);
  if (LiesInline(spec.payload_bytes)) {
    lease.set_payload(spec.inline_payload.data(), spec.inline_payload.size());
  } else {
    lease.set_payload(std::move(large_payload));
  }
  if (form.options().has_timeout()) *lease.mutable_timeout() = form.options().timeout();
  if (grant.deadline != kNever) {
    ToProto(std::max(grant.deadline - now, Duration::zero()), lease.mutable_deadline());
  }
  if (form.headers().empty()) return kLeaseOverheadBytes + form.queue().size() + spec.payload_bytes;
  *lease.mutable_headers() = form.headers();
  return lease.ByteSizeLong();
}

}  // namespace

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
  std::shared_ptr<const SpecRow> last_row;
  for (size_t bytes = 0; !parcels_.empty(); parcels_.pop_front()) {
    Parcel& parcel = parcels_.front();
    if (parcel.row != nullptr) {
      last_row = parcel.row;
    } else if (!LoadFromCache(parcel, last_row)) {
      StartReading();
      return;
    }
    if (bytes > 0 && bytes + parcel.grant.payload_bytes > kTargetMessageBytes) return;
    bytes += FillLease(parcel.grant, last_row->Find(parcel.grant.task.number).value(),
                       std::move(parcel.payload), now, *response.add_leases());
  }
}

bool WorkerLink::LoadFromCache(Parcel& parcel, std::shared_ptr<const SpecRow>& last_row) const {
  if (!LiesInline(parcel.grant.payload_bytes)) return false;
  const TaskNumber task = parcel.grant.task.number;
  if (last_row == nullptr || !last_row->Find(task)) last_row = context_.archive.CachedSpecs(task);
  return last_row != nullptr;
}

void WorkerLink::PackStops(v1::WorkResponse& response) {
  std::erase_if(stops_, [&, &unsent = parcels_](const StopOrder& order) {
    if (!unsent.empty() && order.token >= unsent.front().grant.token &&
        order.token <= unsent.back().grant.token) {
      return false;
    }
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
    bytes += kLeaseOverheadBytes + parcel.grant.payload_bytes;
    wanted.push_back({.grant = parcel.grant});
  }
  reading_ = true;
  context_.environment.readers.Post(
      [self = shared_from_this(), wanted = std::move(wanted)]() mutable {
        self->Read(std::move(wanted));
      });
}

void WorkerLink::Read(std::vector<Parcel> parcels) {
  size_t loaded = 0;
  const auto read = [&]() -> absl::Status {
    std::shared_ptr<const SpecRow> row;
    for (size_t row_bytes = 0; loaded < parcels.size() && row_bytes < kMaxRowBytesPerRead;
         ++loaded) {
      Parcel& parcel = parcels[loaded];
      const TaskNumber task = parcel.grant.task.number;
      if (row == nullptr || !row->Find(task)) {
        TENURE_ASSIGN_OR_RETURN(row, context_.archive.ReadSpecs(task));
        row_bytes += row->bytes();
      }
      parcel.row = row;
      if (LiesInline(parcel.grant.payload_bytes)) continue;
      TENURE_ASSIGN_OR_RETURN(parcel.payload,
                              context_.archive.ReadPayload(row->Find(task).value()));
    }
    return absl::OkStatus();
  };
  const absl::Status status = read();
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
