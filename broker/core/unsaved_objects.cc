#include "broker/core/unsaved_objects.h"

namespace tenure::broker {

void UnsavedObjects::BeginCommit(CommitNumber commit) {
  commit_ = commit;
  last_touched_.reset();
}

bool UnsavedObjects::TouchAnother(ObjectId object) {
  if (const auto stamp = stamps_.find(object); stamp != stamps_.end() && stamp->second >= commit_) {
    return false;
  }
  if (first_changes_.try_emplace(object, commit_).second) by_age_.insert({commit_, object});
  last_touched_ = object;
  return true;
}

void UnsavedObjects::MarkSaved(ObjectId object) {
  if (const auto change = first_changes_.extract(object)) by_age_.erase({change.mapped(), object});
  last_touched_.reset();
}

std::optional<UnsavedObjects::Change> UnsavedObjects::Oldest() const {
  if (by_age_.empty()) return std::nullopt;
  return *by_age_.begin();
}

}  // namespace tenure::broker
