// All the namespaces of one broker, and what they share.
#ifndef TENURE_BROKER_RUNTIME_DIRECTORY_H_
#define TENURE_BROKER_RUNTIME_DIRECTORY_H_

#include <absl/container/btree_map.h>
#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "broker/journal/catalog.h"
#include "broker/runtime/environment.h"
#include "broker/runtime/namespace.h"
#include "broker/runtime/thread_pool.h"
#include "broker/store/memory_database.h"

namespace tenure::broker {

// Thread-safe. A namespace lasts as long as the directory.
class Directory {
 public:
  struct Options {
    Headroom::Limits limits;
    RetentionPolicy retention;
    // As in Environment.
    std::function<void(const absl::Status&)> on_failure;
  };

  // Loads every namespace.
  static absl::StatusOr<std::unique_ptr<Directory>> Open(Database& database, Options options);
  ~Directory() { Stop(); }

  // Starts their loops.
  void Start();
  // Lets them finish their commits. Later commands are dropped.
  void Stop();

  // `name` is valid. Null if there is no such namespace.
  Namespace* Find(const std::string& name);
  absl::StatusOr<Namespace*> FindOrCreate(const std::string& name);
  // Stands in for a namespace that doesn't exist, in calls that add nothing.
  Namespace& Empty() { return *empty_; }
  std::vector<std::string> Names();

 private:
  enum class Phase : uint8_t { kLoaded, kRunning, kStopped };

  Directory(Database& database, Catalog catalog, Options options);

  absl::StatusOr<Namespace*> Load(const std::string& name) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Database& database_;
  ThreadPool readers_;
  ThreadPool watchers_;
  Caches caches_;
  Headroom headroom_;
  const Environment environment_;

  const std::unique_ptr<Database> nothing_ = NewMemoryDatabase();
  std::unique_ptr<Namespace> empty_;

  absl::Mutex mutex_;
  Phase phase_ ABSL_GUARDED_BY(mutex_) = Phase::kLoaded;
  Catalog catalog_ ABSL_GUARDED_BY(mutex_);
  absl::btree_map<std::string, std::unique_ptr<Namespace>> namespaces_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_DIRECTORY_H_
