// Which durable objects have changed since their last checkpoint, oldest change first.
#ifndef TENURE_BROKER_CORE_UNSAVED_OBJECTS_H_
#define TENURE_BROKER_CORE_UNSAVED_OBJECTS_H_

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>

#include <optional>
#include <utility>

#include "broker/core/types.h"

namespace tenure::broker {

// The values are part of the stored format.
enum class ObjectKind : uint8_t { kPage = 1, kProducer = 2 };

// Something that is checkpointed as a whole.
using ObjectId = std::pair<ObjectKind, uint64_t>;

// For each object, the last commit that its checkpoint covers.
using Stamps = absl::flat_hash_map<ObjectId, CommitNumber>;

class UnsavedObjects {
 public:
  struct Change {
    CommitNumber commit;
    ObjectId object;

    friend auto operator<=>(const Change&, const Change&) = default;
  };

  // The commit to which changes now belong.
  CommitNumber commit() const { return commit_; }
  void BeginCommit(CommitNumber commit);

  // For replay. Set it to empty afterwards.
  void SetStamps(Stamps stamps) { stamps_ = std::move(stamps); }

  // Call before changing an object. False means that its checkpoint has this change already, so
  // replay must skip it.
  bool Touch(ObjectId object) { return object == last_touched_ || TouchAnother(object); }

  bool Contains(ObjectId object) const { return first_changes_.contains(object); }
  void MarkSaved(ObjectId object);
  std::optional<Change> Oldest() const;

  template <typename Visit>
  void ForEach(const Visit& visit) const {
    for (const Change& change : by_age_) visit(change.object);
  }

 private:
  bool TouchAnother(ObjectId object);

  CommitNumber commit_{1};
  Stamps stamps_;
  absl::flat_hash_map<ObjectId, CommitNumber> first_changes_;
  absl::btree_set<Change> by_age_;
  std::optional<ObjectId> last_touched_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_UNSAVED_OBJECTS_H_
