// An ordered key-value store: all that the broker asks of a database.
#ifndef TENURE_BROKER_STORE_STORE_H_
#define TENURE_BROKER_STORE_STORE_H_

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tenure::broker {

// Separate key spaces, so that a store can keep rows of one kind and age together.
enum class Table : uint8_t {
  kHeader,
  kLog,
  kObjects,
  kSpecs,
  kHistory,
  kPayloads,
  kOutputs,
  kKeys,
  kExpiry,
  kIndex,
  kTallies,
  kSettings,
  kGroups,
  kMembers,
  kMailboxes,
};

// In the order of Table. Part of the stored format.
inline constexpr std::array<std::string_view, 15> kTableNames = {
    "header", "log",   "objects", "specs",    "history", "payloads", "outputs",  "keys",
    "expiry", "index", "tallies", "settings", "groups",  "members",  "mailboxes"};

struct Write {
  enum class Kind : uint8_t { kPut, kDelete, kDeleteRange };

  static Write Put(Table table, std::string key, std::string value) {
    return {Kind::kPut, table, std::move(key), std::move(value)};
  }
  static Write Delete(Table table, std::string key) {
    return {Kind::kDelete, table, std::move(key), {}};
  }
  static Write DeleteRange(Table table, std::string begin, std::string end) {
    return {Kind::kDeleteRange, table, std::move(begin), std::move(end)};
  }

  Kind kind;
  Table table;
  std::string key;
  std::string value;  // For a range, the first key after it.
};

// One namespace's rows. Keys sort as unsigned bytes. Reads may come from any thread, and see only
// whole, durable commits.
class Store {
 public:
  // Gets a key and a value that last for the call. Returns whether to go on.
  using Visitor = absl::FunctionRef<bool(std::string_view, std::string_view)>;

  virtual ~Store() = default;

  // Applies the writes in order, all or none, and returns once they are synced. One call at a time.
  // It succeeds only while this process owns the namespace. After an error the writes may or may
  // not be stored, and every later commit fails.
  virtual absl::Status Commit(std::span<const Write> writes) = 0;

  // One answer for each key.
  virtual absl::StatusOr<std::vector<std::optional<std::string>>> Get(
      Table table, std::span<const std::string> keys) const = 0;

  // Visits the rows from `begin` up to but not including `end`, as they stood at one moment. An
  // empty `end` means the end of the table.
  virtual absl::Status Scan(Table table, std::string_view begin, std::string_view end,
                            Visitor visit) const = 0;

  absl::StatusOr<std::optional<std::string>> GetOne(Table table, const std::string& key) const {
    auto values = Get(table, {&key, 1});
    if (!values.ok()) return values.status();
    return std::move(values->front());
  }
};

// The stores of all namespaces. Thread-safe, and must outlive them.
class Database {
 public:
  virtual ~Database() = default;

  // The store of that name, which is empty at first. `name` holds no NUL.
  virtual std::unique_ptr<Store> OpenStore(std::string_view name) = 0;

  virtual absl::StatusOr<uint64_t> FreeBytes() const = 0;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_STORE_STORE_H_
