// A lease on its way out, and the gathering of all that it carries.
#ifndef TENURE_BROKER_RUNTIME_PARCEL_H_
#define TENURE_BROKER_RUNTIME_PARCEL_H_

#include <absl/status/status.h>

#include <memory>
#include <string>

#include "broker/core/worker_notice.h"
#include "broker/journal/archive.h"
#include "broker/journal/task_view.h"

namespace tenure::broker {

struct Parcel {
  // What doesn't lie in the task's row of specs.
  struct Extras {
    std::string payload;
    google::protobuf::RepeatedPtrField<v1::Outcome> inputs;
    MailboxState mailbox_state;
    size_t bytes = 0;  // Of the last two.
  };

  // About its size in a message, as far as is known.
  size_t bytes() const {
    return 48 + grant.payload_bytes + (extras == nullptr ? 0 : extras->bytes);
  }

  Grant grant;
  // Set by a read of the store.
  std::shared_ptr<const SpecRow> row;
  std::unique_ptr<Extras> extras;
};

// For one message's parcels, whose neighbours mostly share a row.
class ParcelLoader {
 public:
  explicit ParcelLoader(Archive& archive) : archive_(archive), viewer_(archive) {}

  // Blocks.
  absl::Status Load(Parcel& parcel);
  // Whether it has read as much as should be held at once.
  bool full() const;

  // Never blocks. True if the parcel can now be unpacked, and false if it needs a Load.
  bool LoadFromCache(Parcel& parcel);
  // Moves the parcel that LoadFromCache last accepted into `lease`, and returns about its size.
  size_t Unpack(Parcel& parcel, WallTime now, v1::Lease& lease) const;

 private:
  absl::Status LoadInputs(const Grant& grant, Parcel::Extras& extras);

  Archive& archive_;
  TaskViewer viewer_;
  std::shared_ptr<const SpecRow> row_;
  FormReader forms_;
  Spec spec_{};
  const v1::NewTask* form_ = nullptr;
  size_t bytes_read_ = 0;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_PARCEL_H_
