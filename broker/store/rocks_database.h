// A Database on RocksDB, in a local folder: a column family for each table, with each key behind
// the name of its store. The folder's lock is what fences other brokers.
#ifndef TENURE_BROKER_STORE_ROCKS_DATABASE_H_
#define TENURE_BROKER_STORE_ROCKS_DATABASE_H_

#include <absl/status/statusor.h>

#include <filesystem>
#include <memory>

#include "broker/store/store.h"

namespace tenure::broker {

// Creates the folder, for its owner alone, if it is missing. Fails if another process has it open.
absl::StatusOr<std::unique_ptr<Database>> OpenRocksDatabase(const std::filesystem::path& folder);

}  // namespace tenure::broker

#endif  // TENURE_BROKER_STORE_ROCKS_DATABASE_H_
