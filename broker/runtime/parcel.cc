#include "broker/runtime/parcel.h"

#include <algorithm>

#include "proto/limits.h"
#include "proto/status_macros.h"
#include "proto/time.h"

namespace tenure::broker {

bool ParcelLoader::full() const { return bytes_read_ >= 8 * kMiB || viewer_.pages_read() >= 256; }

absl::Status ParcelLoader::Load(Parcel& parcel) {
  const TaskNumber task = parcel.grant.task.number;
  if (row_ == nullptr || !row_->Find(task)) {
    TENURE_ASSIGN_OR_RETURN(row_, archive_.ReadSpecs(task));
    bytes_read_ += row_->bytes();
  }
  const Spec spec = row_->Find(task).value();
  TENURE_ASSIGN_OR_RETURN(form_, forms_.Read(spec));
  const std::string& mailbox = form_->mailbox();
  parcel.row = row_;
  if (LiesInline(spec.payload_bytes) && mailbox.empty() && parcel.grant.inputs == nullptr) {
    return absl::OkStatus();
  }
  Parcel::Extras& extras = *(parcel.extras = std::make_unique<Parcel::Extras>());
  if (!LiesInline(spec.payload_bytes)) {
    TENURE_ASSIGN_OR_RETURN(extras.payload, archive_.ReadPayload(spec));
  }
  if (parcel.grant.inputs != nullptr) TENURE_RETURN_IF_ERROR(LoadInputs(parcel.grant, extras));
  if (!mailbox.empty()) {
    TENURE_ASSIGN_OR_RETURN(extras.mailbox_state, archive_.ReadMailboxState(mailbox));
    extras.bytes += extras.mailbox_state->size();
  }
  bytes_read_ += parcel.bytes();
  return absl::OkStatus();
}

absl::Status ParcelLoader::LoadInputs(const Grant& grant, Parcel::Extras& extras) {
  size_t room = kMaxInputBytesPerLease;
  for (const TaskSnapshot& input : *grant.inputs) {
    v1::Outcome& outcome = *extras.inputs.Add();
    absl::Status status = viewer_.ReadOutcome(input, room, outcome);
    if (absl::IsNotFound(status)) {
      outcome.Clear();
    } else if (!status.ok()) {
      return status;
    } else if (!IsFinal(outcome.state())) {
      outcome.set_state(v1::TASK_STATE_FAILED);  // And it has been redriven since.
    }
    outcome.set_task_id(FormatTaskId(input.id));
    room -= outcome.result().size() + outcome.error().size();
  }
  extras.bytes += kMaxInputBytesPerLease - room + 32 * grant.inputs->size();
  return absl::OkStatus();
}

bool ParcelLoader::LoadFromCache(Parcel& parcel) {
  const TaskNumber task = parcel.grant.task.number;
  const bool is_loaded = parcel.row != nullptr;
  if (is_loaded && row_ != parcel.row) row_ = parcel.row;
  if (!is_loaded && (!LiesInline(parcel.grant.payload_bytes) || parcel.grant.inputs != nullptr))
    return false;
  std::optional<Spec> spec = row_ == nullptr ? std::nullopt : row_->Find(task);
  if (!spec) {
    row_ = archive_.CachedSpecs(task);
    if (row_ == nullptr) return false;
    spec = row_->Find(task);
  }
  spec_ = spec.value();
  form_ = forms_.Read(spec_).value_or(nullptr);
  if (form_ == nullptr) return false;
  if (is_loaded || form_->mailbox().empty()) return true;
  MailboxState state = archive_.CachedMailboxState(form_->mailbox());
  if (state == nullptr) return false;
  if (state->empty()) return true;
  parcel.extras = std::make_unique<Parcel::Extras>();
  parcel.extras->bytes = state->size();
  parcel.extras->mailbox_state = std::move(state);
  return true;
}

size_t ParcelLoader::Unpack(Parcel& parcel, WallTime now, v1::Lease& lease) const {
  const Grant& grant = parcel.grant;
  const v1::NewTask& form = *form_;
  lease.set_token(Raw(grant.token));
  lease.set_task_id(FormatTaskId(grant.task));
  lease.set_queue(form.queue());
  lease.set_attempt(grant.attempt);
  lease.set_exclusive(grant.exclusive);
  if (LiesInline(spec_.payload_bytes)) {
    lease.set_payload(spec_.inline_payload.data(), spec_.inline_payload.size());
  } else {
    lease.set_payload(std::move(parcel.extras->payload));
  }
  if (form.options().has_timeout()) *lease.mutable_timeout() = form.options().timeout();
  if (grant.deadline != kNever) {
    ToProto(std::max(grant.deadline - now, Duration::zero()), lease.mutable_deadline());
  }
  if (!form.mailbox().empty()) lease.set_mailbox(form.mailbox());
  if (!form.group().empty()) lease.set_group(form.group());
  if (parcel.extras != nullptr) {
    *lease.mutable_inputs() = std::move(parcel.extras->inputs);
    if (const MailboxState& state = parcel.extras->mailbox_state) lease.set_mailbox_state(*state);
  }
  if (form.headers().empty()) {
    return parcel.bytes() + form.queue().size() + form.mailbox().size() + form.group().size();
  }
  *lease.mutable_headers() = form.headers();
  return lease.ByteSizeLong();
}

}  // namespace tenure::broker
