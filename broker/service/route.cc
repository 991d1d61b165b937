#include "broker/service/route.h"

#include "proto/limits.h"
#include "proto/status_macros.h"
#include "proto/validation.h"

namespace tenure::broker {

absl::StatusOr<Namespace*> Route::Find(const std::string& name) {
  const std::string_view wanted = name.empty() ? kDefaultNamespace : name;
  if (name_.empty()) {
    TENURE_RETURN_IF_ERROR(ValidateName("namespace", wanted));
    name_ = wanted;
  } else if (wanted != name_) {
    return absl::InvalidArgumentError("a stream's requests must all name the same namespace");
  }
  if (space_ == nullptr) space_ = directory_.Find(name_);
  return space_;
}

absl::StatusOr<Namespace*> Route::FindOrCreate(const std::string& name) {
  TENURE_RETURN_IF_ERROR(Find(name).status());
  if (space_ == nullptr) {
    TENURE_ASSIGN_OR_RETURN(space_, directory_.FindOrCreate(name_));
  }
  return space_;
}

}  // namespace tenure::broker
