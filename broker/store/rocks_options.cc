#include "broker/store/rocks_options.h"

#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>

#include "broker/store/store.h"
#include "proto/limits.h"

namespace tenure::broker {

rocksdb::DBOptions RocksDatabaseOptions() {
  rocksdb::DBOptions options;
  options.create_if_missing = true;
  options.create_missing_column_families = true;
  // The default mode silently drops everything after a damaged record.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  // A table that is seldom written would otherwise keep the whole log, and slow a restart.
  options.max_total_wal_size = 256 * kMiB;
  // A flush that wrote its file out all at once would hold up the log's syncs meanwhile.
  options.bytes_per_sync = 1 * kMiB;
  options.max_open_files = 512;
  options.max_background_jobs = 4;
  options.max_log_file_size = 4 * kMiB;
  options.keep_log_file_num = 4;
  options.max_manifest_file_size = 16 * kMiB;
  options.info_log_level = rocksdb::WARN_LEVEL;
  options.stats_dump_period_sec = 0;
  options.avoid_unnecessary_blocking_io = true;
  return options;
}

std::shared_ptr<rocksdb::Cache> NewRocksCache() {
  return rocksdb::NewLRUCache(32 * kMiB, /*num_shard_bits=*/2);
}

rocksdb::ColumnFamilyOptions RocksTableOptions(std::string_view table_name,
                                               const std::shared_ptr<rocksdb::Cache>& cache) {
  rocksdb::BlockBasedTableOptions files;
  files.format_version = 5;  // Pinned, so that a newer RocksDB writes what an older one reads.
  files.checksum = rocksdb::kXXH3;
  files.block_cache = cache;
  files.cache_index_and_filter_blocks = true;

  rocksdb::ColumnFamilyOptions options;
  options.write_buffer_size = 16 * kMiB;
  options.max_write_buffer_number = 4;
  options.target_file_size_base = 16 * kMiB;
  // Most tables are written in key order, so their files move down the levels without a rewrite.
  // Compression would spend on opaque payloads the time that this saves.
  options.compression = rocksdb::kNoCompression;
  options.level_compaction_dynamic_level_bytes = true;

  // Only these are looked up in the expectation of a miss.
  if (table_name == kTableNames[static_cast<size_t>(Table::kKeys)] ||
      table_name == kTableNames[static_cast<size_t>(Table::kMailboxes)]) {
    files.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
    options.memtable_prefix_bloom_size_ratio = 0.05;
    options.memtable_whole_key_filtering = true;
  }
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(files));
  return options;
}

}  // namespace tenure::broker
