// Finds the namespace that a call names.
#ifndef TENURE_BROKER_SERVICE_ROUTE_H_
#define TENURE_BROKER_SERVICE_ROUTE_H_

#include <absl/status/statusor.h>

#include <string>

#include "broker/runtime/directory.h"

namespace tenure::broker {

// One for each call, which must keep to one namespace. `name` is as the request has it.
class Route {
 public:
  explicit Route(Directory& directory) : directory_(directory) {}

  // Null if it doesn't exist. A read creates nothing.
  absl::StatusOr<Namespace*> Find(const std::string& name);
  absl::StatusOr<Namespace*> FindOrCreate(const std::string& name);
  Directory& directory() const { return directory_; }

  // What was found, or null.
  Namespace* space() const { return space_; }

 private:
  Directory& directory_;
  std::string name_;
  Namespace* space_ = nullptr;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_SERVICE_ROUTE_H_
