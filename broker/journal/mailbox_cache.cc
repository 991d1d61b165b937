#include "broker/journal/mailbox_cache.h"

namespace tenure::broker {
namespace {

size_t EntryBytes(const std::string& mailbox, const MailboxState& state) {
  return 192 + 2 * mailbox.size() + state->size();
}

}  // namespace

MailboxState MailboxCache::Find(CacheOwner owner, const std::string& mailbox) const {
  absl::MutexLock lock(&mutex_);
  const auto state = states_.find(Key(owner, mailbox));
  return state == states_.end() ? nullptr : state->second;
}

void MailboxCache::Set(CacheOwner owner, const std::string& mailbox, std::string state) {
  auto shared = std::make_shared<const std::string>(std::move(state));
  absl::MutexLock lock(&mutex_);
  Put({owner, mailbox}, std::move(shared));
}

void MailboxCache::Offer(CacheOwner owner, const std::string& mailbox, MailboxState state,
                         uint64_t evictions) {
  Key key(owner, mailbox);
  absl::MutexLock lock(&mutex_);
  if (evictions == evictions_ && !states_.contains(key)) Put(std::move(key), std::move(state));
}

uint64_t MailboxCache::evictions() const {
  absl::MutexLock lock(&mutex_);
  return evictions_;
}

void MailboxCache::Put(Key key, MailboxState state) {
  bytes_ += EntryBytes(key.second, state);
  MailboxState& place = states_[key];
  if (place != nullptr) {
    bytes_ -= EntryBytes(key.second, place);
  } else {
    by_age_.push_back(std::move(key));
  }
  place = std::move(state);
  for (; bytes_ > capacity_bytes_; by_age_.pop_front()) {
    bytes_ -= EntryBytes(by_age_.front().second, states_.extract(by_age_.front()).mapped());
    ++evictions_;
  }
}

}  // namespace tenure::broker
