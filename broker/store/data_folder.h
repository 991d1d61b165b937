// A folder that one process at a time may use.
#ifndef TENURE_BROKER_STORE_DATA_FOLDER_H_
#define TENURE_BROKER_STORE_DATA_FOLDER_H_

#include <absl/status/statusor.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <utility>

namespace tenure::broker {

// Creates a missing folder and its missing parents, for their owner alone. A power cut after this
// returns can't take them, and all that was synced in them, away.
absl::Status CreateFolderDurably(const std::filesystem::path& path);

// Holds the lock until it is destroyed or the process ends. RocksDB has a lock of its own, but
// touches files before it takes it.
class DataFolder {
 public:
  // Creates the folder if it is missing.
  static absl::StatusOr<std::unique_ptr<DataFolder>> Lock(const std::filesystem::path& path);

  DataFolder(const DataFolder&) = delete;
  DataFolder& operator=(const DataFolder&) = delete;
  ~DataFolder();

  const std::filesystem::path& path() const { return path_; }
  absl::StatusOr<uint64_t> FreeBytes() const;

 private:
  DataFolder(std::filesystem::path path, int descriptor)
      : path_(std::move(path)), descriptor_(descriptor) {}

  const std::filesystem::path path_;
  const int descriptor_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_STORE_DATA_FOLDER_H_
