#include "broker/core/recent_keys.h"

namespace tenure::broker {

void RecentKeys::Set(const std::string& key, std::optional<TaskId> holder, CommitNumber commit) {
  changes_[key] = {holder, commit};
  by_age_.emplace_back(commit, key);
}

std::optional<TaskId> RecentKeys::HolderOf(const std::string& key,
                                           const KeyHolders& from_disk) const {
  if (const auto change = changes_.find(key); change != changes_.end()) {
    return change->second.holder;
  }
  if (const auto holder = from_disk.find(key); holder != from_disk.end()) return holder->second;
  return std::nullopt;
}

void RecentKeys::ForgetThrough(CommitNumber commit) {
  for (; !by_age_.empty() && by_age_.front().first <= commit; by_age_.pop_front()) {
    const auto change = changes_.find(by_age_.front().second);
    if (change != changes_.end() && change->second.commit <= commit) changes_.erase(change);
  }
}

}  // namespace tenure::broker
