#include "broker/core/producer_table.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "proto/limits.h"

namespace tenure::broker {
namespace {

int ReceiptMemoryBytes(const stored::Receipt& receipt) {
  return 256 + 48 * (receipt.created_size() + receipt.existing_size()) +
         256 * receipt.refusals_size() + 4 * receipt.blocked_by_ancestor_size();
}

}  // namespace

absl::StatusOr<const stored::Receipt*> ProducerTable::Find(const v1::RequestId& request) const {
  const auto window = windows_.find(request.producer());
  if (window == windows_.end()) return nullptr;
  if (request.sequence() < window->second.floor) {
    return absl::FailedPreconditionError(
        absl::StrCat("outcome unknown: request ", request.sequence(),
                     " is older than the answers kept for its producer"));
  }
  const auto receipt = window->second.receipts.find(request.sequence());
  return receipt == window->second.receipts.end() ? nullptr : &receipt->second;
}

void ProducerTable::Add(const stored::Receipt& receipt, Uptime now) {
  const v1::RequestId& request = receipt.request_id();
  Window& window = windows_[request.producer()];
  const auto [whole, is_new] = window.receipts.try_emplace(request.sequence());
  if (!is_new) memory_bytes_ -= ReceiptMemoryBytes(whole->second);
  whole->second.MergeFrom(receipt);
  memory_bytes_ += ReceiptMemoryBytes(whole->second);
  window.floor = std::max(window.floor, request.answered_below());
  while (window.receipts.size() > kMaxUnansweredRequests ||
         window.receipts.begin()->first < window.floor) {
    ForgetOldest(window);
  }
  expiries_.Remove(window.expires_at, request.producer());
  window.expires_at = now + kProducerIdleTime;
  expiries_.Add(window.expires_at, request.producer());
}

void ProducerTable::ForgetOldest(Window& window) {
  const auto oldest = window.receipts.extract(window.receipts.begin());
  window.floor = std::max(window.floor, oldest.key() + 1);
  memory_bytes_ -= ReceiptMemoryBytes(oldest.mapped());
}

void ProducerTable::Remove(uint64_t producer) {
  const auto window = windows_.extract(producer);
  if (!window) return;
  while (!window.mapped().receipts.empty()) ForgetOldest(window.mapped());
  expiries_.Remove(window.mapped().expires_at, producer);
}

std::optional<stored::Producer> ProducerTable::Checkpoint(uint64_t producer) const {
  const auto window = windows_.find(producer);
  if (window == windows_.end()) return std::nullopt;
  stored::Producer checkpoint;
  checkpoint.set_floor(window->second.floor);
  for (const auto& [sequence, receipt] : window->second.receipts) {
    *checkpoint.add_receipts() = receipt;
  }
  return checkpoint;
}

void ProducerTable::Restore(uint64_t producer, const stored::Producer& checkpoint, Uptime now) {
  windows_[producer].floor = checkpoint.floor();
  for (const stored::Receipt& receipt : checkpoint.receipts()) Add(receipt, now);
}

}  // namespace tenure::broker
