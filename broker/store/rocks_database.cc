#include "broker/store/rocks_database.h"

#include <absl/strings/str_cat.h>
#include <rocksdb/db.h>
#include <rocksdb/version.h>
#include <rocksdb/write_batch.h>

#include <algorithm>
#include <atomic>

#include "broker/store/data_folder.h"
#include "broker/store/rocks_options.h"
#include "proto/status_macros.h"

namespace tenure::broker {
namespace {

absl::Status FromRocks(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  return {status.IsCorruption() ? absl::StatusCode::kDataLoss : absl::StatusCode::kInternal,
          absl::StrCat("RocksDB: ", status.ToString())};
}

class RocksDatabase final : public Database {
 public:
  explicit RocksDatabase(std::unique_ptr<DataFolder> folder) : folder_(std::move(folder)) {}

  absl::Status Open() {
    const rocksdb::DBOptions options = RocksDatabaseOptions();
    const std::string path = folder_->path() / "rocksdb";
    TENURE_RETURN_IF_ERROR(CreateFolderDurably(path));
    // RocksDB opens all families or none. Those of a newer release must open too, so that the
    // journal can read the format's version and refuse it by name.
    std::vector<std::string> names(kTableNames.begin(), kTableNames.end());
    std::vector<std::string> stored = {rocksdb::kDefaultColumnFamilyName};
    rocksdb::DB::ListColumnFamilies(options, path, &stored).PermitUncheckedError();
    for (const std::string& name : stored) {
      if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
    }
    const auto cache = NewRocksCache();
    std::vector<rocksdb::ColumnFamilyDescriptor> families;
    families.reserve(names.size());
    for (const std::string& name : names) {
      families.emplace_back(name, RocksTableOptions(name, cache));
    }

    std::vector<rocksdb::ColumnFamilyHandle*> handles;
#if ROCKSDB_MAJOR >= 10
    const rocksdb::Status status = rocksdb::DB::Open(options, path, families, &handles, &db_);
#else
    rocksdb::DB* db = nullptr;
    const rocksdb::Status status = rocksdb::DB::Open(options, path, families, &handles, &db);
    db_.reset(db);
#endif
    for (rocksdb::ColumnFamilyHandle* handle : handles) families_.emplace_back(handle);
    return FromRocks(status);
  }

  std::unique_ptr<Store> OpenStore(std::string_view name) override;

  absl::StatusOr<uint64_t> FreeBytes() const override { return folder_->FreeBytes(); }

  absl::Status WriteSynced(rocksdb::WriteBatch& batch) {
    // RocksDB can't be trusted to recover from a failed write, on any family.
    if (write_failed_) return absl::FailedPreconditionError("an earlier write to the disk failed");
    rocksdb::WriteOptions options;
    options.sync = true;
    absl::Status status = FromRocks(db_->Write(options, &batch));
    if (!status.ok()) write_failed_ = true;
    return status;
  }

  rocksdb::DB& db() const { return *db_; }
  rocksdb::ColumnFamilyHandle* family(Table table) const {
    return families_[static_cast<size_t>(table)].get();
  }

 private:
  // Destroyed from last to first, as RocksDB requires.
  std::unique_ptr<DataFolder> folder_;
  std::unique_ptr<rocksdb::DB> db_;
  std::vector<std::unique_ptr<rocksdb::ColumnFamilyHandle>> families_;
  std::atomic<bool> write_failed_ = false;
};

class RocksStore final : public Store {
 public:
  RocksStore(RocksDatabase& database, std::string_view name)
      : database_(database), prefix_(std::string(name) + '\0'), end_(std::string(name) + '\1') {}

  absl::Status Commit(std::span<const Write> writes) override {
    constexpr size_t kFramingBytes = 16;
    size_t bytes = kFramingBytes;
    for (const Write& write : writes) {
      bytes += kFramingBytes + prefix_.size() + write.key.size() + write.value.size();
    }
    rocksdb::WriteBatch batch(bytes);
    for (const Write& write : writes) TENURE_RETURN_IF_ERROR(FromRocks(Append(write, batch)));
    return database_.WriteSynced(batch);
  }

  absl::StatusOr<std::vector<std::optional<std::string>>> Get(
      Table table, std::span<const std::string> keys) const override {
    std::vector<std::string> full_keys;
    full_keys.reserve(keys.size());
    for (const std::string& key : keys) full_keys.push_back(FullKey(key));
    const std::vector<rocksdb::Slice> slices(full_keys.begin(), full_keys.end());
    std::vector<rocksdb::PinnableSlice> found(keys.size());
    std::vector<rocksdb::Status> statuses(keys.size());
    rocksdb::ReadOptions options;
    // Large values are read once, and would push everything else out of the cache.
    options.fill_cache = table != Table::kPayloads && table != Table::kOutputs;
    database_.db().MultiGet(options, database_.family(table), keys.size(), slices.data(),
                            found.data(), statuses.data());

    std::vector<std::optional<std::string>> values(keys.size());
    for (size_t i = 0; i < keys.size(); ++i) {
      if (statuses[i].IsNotFound()) continue;
      TENURE_RETURN_IF_ERROR(FromRocks(statuses[i]));
      values[i] = found[i].ToString();
    }
    return values;
  }

  absl::Status Scan(Table table, std::string_view begin, std::string_view end,
                    Visitor visit) const override {
    // Without a bound, an iterator walks every tombstone after the range.
    const std::string bound = end.empty() ? end_ : FullKey(end);
    const rocksdb::Slice bound_slice(bound);
    rocksdb::ReadOptions options;
    options.iterate_upper_bound = &bound_slice;
    const std::unique_ptr<rocksdb::Iterator> row(
        database_.db().NewIterator(options, database_.family(table)));
    for (row->Seek(FullKey(begin)); row->Valid(); row->Next()) {
      if (!visit(row->key().ToStringView().substr(prefix_.size()), row->value().ToStringView())) {
        break;
      }
    }
    return FromRocks(row->status());
  }

 private:
  std::string FullKey(std::string_view key) const { return std::string(prefix_).append(key); }

  rocksdb::Status Append(const Write& write, rocksdb::WriteBatch& batch) const {
    rocksdb::ColumnFamilyHandle* family = database_.family(write.table);
    const std::string key = FullKey(write.key);
    if (write.kind == Write::Kind::kPut) return batch.Put(family, key, write.value);
    if (write.kind == Write::Kind::kDelete) return batch.Delete(family, key);
    return batch.DeleteRange(family, key, FullKey(write.value));
  }

  RocksDatabase& database_;
  const std::string prefix_;
  const std::string end_;
};

std::unique_ptr<Store> RocksDatabase::OpenStore(std::string_view name) {
  return std::make_unique<RocksStore>(*this, name);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> OpenRocksDatabase(const std::filesystem::path& folder) {
  TENURE_ASSIGN_OR_RETURN(auto locked, DataFolder::Lock(folder));
  auto database = std::make_unique<RocksDatabase>(std::move(locked));
  TENURE_RETURN_IF_ERROR(database->Open());
  return database;
}

}  // namespace tenure::broker
