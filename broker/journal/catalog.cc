#include "broker/journal/catalog.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "proto/status_macros.h"
#include "proto/text.h"

namespace tenure::broker {
namespace {

constexpr char kFormatKey[] = "format";

}  // namespace

absl::StatusOr<Catalog> Catalog::Open(Database& database) {
  std::unique_ptr<Store> store = database.OpenStore("");
  TENURE_ASSIGN_OR_RETURN(const auto stamp, store->GetOne(Table::kHeader, kFormatKey));
  int version = 0;
  if (!stamp) {
    const Write write = Write::Put(Table::kHeader, kFormatKey, absl::StrCat(kFormatVersion));
    TENURE_RETURN_IF_ERROR(store->Commit({&write, 1}));
  } else if (!absl::SimpleAtoi(*stamp, &version) || version > kFormatVersion) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the data has format ", Quoted(*stamp), ", and this release reads formats up to ",
        kFormatVersion, "; use the newer release that wrote it"));
  }
  return Catalog(std::move(store));
}

absl::StatusOr<std::vector<std::string>> Catalog::ListNamespaces() const {
  std::vector<std::string> names;
  TENURE_RETURN_IF_ERROR(
      store_->Scan(Table::kObjects, "", "", [&](std::string_view name, std::string_view) {
        names.emplace_back(name);
        return true;
      }));
  return names;
}

absl::Status Catalog::AddNamespace(const std::string& name) {
  const Write write = Write::Put(Table::kObjects, name, "");
  return store_->Commit({&write, 1});
}

}  // namespace tenure::broker
