// The rows that belong to no namespace: the format's version, and the namespaces' names.
#ifndef TENURE_BROKER_JOURNAL_CATALOG_H_
#define TENURE_BROKER_JOURNAL_CATALOG_H_

#include <absl/status/statusor.h>

#include <memory>
#include <string>
#include <vector>

#include "broker/store/store.h"

namespace tenure::broker {

// Raise it, and add a migration, when an older release could misread what this one stores.
inline constexpr int kFormatVersion = 1;

// For one thread at a time.
class Catalog {
 public:
  // Stamps a new database with this format, and refuses one of a newer format.
  static absl::StatusOr<Catalog> Open(Database& database);

  absl::StatusOr<std::vector<std::string>> ListNamespaces() const;
  // Call before the namespace's first commit.
  absl::Status AddNamespace(const std::string& name);

 private:
  explicit Catalog(std::unique_ptr<Store> store) : store_(std::move(store)) {}

  std::unique_ptr<Store> store_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_JOURNAL_CATALOG_H_
