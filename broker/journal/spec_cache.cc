#include "broker/journal/spec_cache.h"

namespace tenure::broker {

void SpecCache::Add(CacheOwner owner, std::shared_ptr<const SpecRow> row) {
  const Key key(owner, row->last_task());
  const size_t bytes = row->bytes();
  absl::MutexLock lock(&mutex_);
  std::shared_ptr<const SpecRow>& place = rows_[key];
  if (place != nullptr) return;
  place = std::move(row);
  by_age_.push_back(key);
  for (bytes_ += bytes; bytes_ > capacity_bytes_; by_age_.pop_front()) {
    bytes_ -= rows_.extract(by_age_.front()).mapped()->bytes();
  }
}

std::shared_ptr<const SpecRow> SpecCache::Find(CacheOwner owner, TaskNumber task) const {
  absl::MutexLock lock(&mutex_);
  const auto row = rows_.lower_bound(Key(owner, task));
  if (row == rows_.end() || row->first.first != owner || !row->second->Find(task)) return nullptr;
  return row->second;
}

}  // namespace tenure::broker
