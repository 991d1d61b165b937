#include "client/cpp/submit_trail.h"

#include <utility>

#include "proto/status_macros.h"

namespace tenure::sdk {

void SubmitTrail::Add(const std::shared_ptr<Receipt>& receipt, Receipt::Range places) {
  const MutexLock lock(mutex_);
  if (!unchecked_.empty() && unchecked_.back().receipt == receipt &&
      unchecked_.back().places.end == places.begin) {
    unchecked_.back().places.end = places.end;
    return;
  }
  while (!unchecked_.empty() && unchecked_.front().receipt->settled()) {
    Stretch& oldest = unchecked_.front();
    if (oldest.receipt->troubled()) troubled_.push_back(std::move(oldest));
    unchecked_.pop_front();
  }
  unchecked_.push_back({receipt, places});
}

absl::Status SubmitTrail::TakeUnseenFailure() {
  absl::Status first;
  for (const auto& [receipt, places] : Doubtful()) first.Update(receipt->TakeUnseenFailure(places));
  return first;
}

absl::Status SubmitTrail::CheckNotBlocked() {
  for (const auto& [receipt, places] : Doubtful()) {
    TENURE_RETURN_IF_ERROR(receipt->CheckNotBlocked(places));
  }
  return absl::OkStatus();
}

std::vector<SubmitTrail::Stretch> SubmitTrail::Doubtful() {
  const MutexLock lock(mutex_);
  std::vector<Stretch> stretches = troubled_;
  stretches.insert(stretches.end(), unchecked_.begin(), unchecked_.end());
  return stretches;
}

}  // namespace tenure::sdk
