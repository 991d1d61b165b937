#include "broker/store/memory_database.h"

#include <absl/synchronization/mutex.h>

#include <limits>
#include <map>

namespace tenure::broker {
namespace {

struct MemoryTables {
  using Rows = std::map<std::string, std::string, std::less<>>;

  absl::Mutex mutex;
  std::array<Rows, kTableNames.size()> rows ABSL_GUARDED_BY(mutex);
};

class MemoryStore final : public Store {
 public:
  explicit MemoryStore(MemoryTables& tables) : tables_(tables) {}

  absl::Status Commit(std::span<const Write> writes) override {
    absl::MutexLock lock(&tables_.mutex);
    for (const Write& write : writes) {
      MemoryTables::Rows& rows = tables_.rows[static_cast<size_t>(write.table)];
      switch (write.kind) {
        case Write::Kind::kPut:
          rows[write.key] = write.value;
          break;
        case Write::Kind::kDelete:
          rows.erase(write.key);
          break;
        case Write::Kind::kDeleteRange:
          rows.erase(rows.lower_bound(write.key), rows.lower_bound(write.value));
          break;
      }
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<std::optional<std::string>>> Get(
      Table table, std::span<const std::string> keys) const override {
    absl::MutexLock lock(&tables_.mutex);
    const MemoryTables::Rows& rows = tables_.rows[static_cast<size_t>(table)];
    std::vector<std::optional<std::string>> values(keys.size());
    for (size_t i = 0; i < keys.size(); ++i) {
      if (const auto row = rows.find(keys[i]); row != rows.end()) values[i] = row->second;
    }
    return values;
  }

  absl::Status Scan(Table table, std::string_view begin, std::string_view end,
                    Visitor visit) const override {
    MemoryTables::Rows snapshot;
    {
      absl::MutexLock lock(&tables_.mutex);
      MemoryTables::Rows& rows = tables_.rows[static_cast<size_t>(table)];
      snapshot.insert(rows.lower_bound(begin), end.empty() ? rows.end() : rows.lower_bound(end));
    }
    for (const auto& [key, value] : snapshot) {
      if (!visit(key, value)) break;
    }
    return absl::OkStatus();
  }

 private:
  MemoryTables& tables_;
};

class MemoryDatabase final : public Database {
 public:
  std::unique_ptr<Store> OpenStore(std::string_view name) override {
    absl::MutexLock lock(&mutex_);
    return std::make_unique<MemoryStore>(stores_[std::string(name)]);
  }

  absl::StatusOr<uint64_t> FreeBytes() const override {
    return std::numeric_limits<uint64_t>::max();
  }

 private:
  absl::Mutex mutex_;
  std::map<std::string, MemoryTables> stores_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace

std::unique_ptr<Database> NewMemoryDatabase() { return std::make_unique<MemoryDatabase>(); }

}  // namespace tenure::broker
