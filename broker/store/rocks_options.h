// How RocksDB is tuned for the broker's tables.
#ifndef TENURE_BROKER_STORE_ROCKS_OPTIONS_H_
#define TENURE_BROKER_STORE_ROCKS_OPTIONS_H_

#include <rocksdb/cache.h>
#include <rocksdb/options.h>

#include <memory>
#include <string_view>

namespace tenure::broker {

rocksdb::DBOptions RocksDatabaseOptions();

// The one cache that all tables share. It holds their indexes too, so memory stays flat.
std::shared_ptr<rocksdb::Cache> NewRocksCache();

rocksdb::ColumnFamilyOptions RocksTableOptions(std::string_view table_name,
                                               const std::shared_ptr<rocksdb::Cache>& cache);

}  // namespace tenure::broker

#endif  // TENURE_BROKER_STORE_ROCKS_OPTIONS_H_
