tenure_library(tenure_store
  SOURCES data_folder.cc memory_database.cc rocks_database.cc rocks_options.cc
  DEPS absl::function_ref absl::status absl::statusor
  PRIVATE_DEPS RocksDB::rocksdb-shared absl::cleanup absl::strings absl::synchronization)
