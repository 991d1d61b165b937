#include "broker/runtime/directory.h"

#include <absl/memory/memory.h>
#include <absl/strings/str_cat.h>

#include "proto/limits.h"
#include "proto/status_macros.h"

namespace tenure::broker {
namespace {

constexpr int kReaderThreads = 4;
constexpr int kWatcherThreads = 2;
constexpr size_t kCacheBytes = 32 * kMiB;

WallTime SystemWallTime() {
  return std::chrono::time_point_cast<Duration>(std::chrono::system_clock::now());
}

}  // namespace

Directory::Directory(Database& database, Catalog catalog, Options options)
    : database_(database),
      readers_("read", kReaderThreads),
      watchers_("watch", kWatcherThreads),
      caches_(kCacheBytes),
      headroom_(database, options.limits),
      environment_{readers_,
                   watchers_,
                   caches_,
                   headroom_,
                   options.retention,
                   SystemWallTime,
                   std::move(options.on_failure)},
      catalog_(std::move(catalog)) {}

absl::StatusOr<std::unique_ptr<Directory>> Directory::Open(Database& database, Options options) {
  TENURE_ASSIGN_OR_RETURN(Catalog catalog, Catalog::Open(database));
  TENURE_ASSIGN_OR_RETURN(const std::vector<std::string> names, catalog.ListNamespaces());
  auto self = absl::WrapUnique(new Directory(database, std::move(catalog), std::move(options)));
  for (const std::string& name : names) {
    absl::MutexLock lock(&self->mutex_);
    TENURE_RETURN_IF_ERROR(self->Load(name).status());
  }
  TENURE_RETURN_IF_ERROR(self->FindOrCreate(std::string(kDefaultNamespace)).status());
  TENURE_ASSIGN_OR_RETURN(self->empty_,
                          Namespace::Load(self->nothing_->OpenStore(""), self->environment_));
  return self;
}

absl::StatusOr<Namespace*> Directory::Load(const std::string& name) {
  auto loaded = Namespace::Load(database_.OpenStore(name), environment_);
  if (!loaded.ok()) {
    return absl::Status(loaded.status().code(), absl::StrCat("can't load namespace ", name, ": ",
                                                             loaded.status().message()));
  }
  if (phase_ == Phase::kRunning) (*loaded)->Start();
  return (namespaces_[name] = *std::move(loaded)).get();
}

void Directory::Start() {
  absl::MutexLock lock(&mutex_);
  phase_ = Phase::kRunning;
  empty_->Start();
  for (const auto& [name, space] : namespaces_) space->Start();
}

void Directory::Stop() {
  std::vector<Namespace*> spaces;
  {
    absl::MutexLock lock(&mutex_);
    phase_ = Phase::kStopped;
    for (const auto& [name, space] : namespaces_) spaces.push_back(space.get());
  }
  for (Namespace* space : spaces) space->Stop();
  if (empty_ != nullptr) empty_->Stop();
  readers_.Stop();
  watchers_.Stop();
}

std::vector<std::string> Directory::Names() {
  absl::ReaderMutexLock lock(&mutex_);
  std::vector<std::string> names;
  names.reserve(namespaces_.size());
  for (const auto& [name, space] : namespaces_) names.push_back(name);
  return names;
}

Namespace* Directory::Find(const std::string& name) {
  absl::ReaderMutexLock lock(&mutex_);
  const auto space = namespaces_.find(name);
  return space == namespaces_.end() ? nullptr : space->second.get();
}

absl::StatusOr<Namespace*> Directory::FindOrCreate(const std::string& name) {
  if (Namespace* space = Find(name)) return space;
  absl::MutexLock lock(&mutex_);
  if (const auto space = namespaces_.find(name); space != namespaces_.end()) {
    return space->second.get();
  }
  if (phase_ == Phase::kStopped) return absl::UnavailableError("the broker is stopping");
  if (namespaces_.size() >= kMaxNamespaces) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "can't create namespace ", name, ": the broker has its limit of ", kMaxNamespaces));
  }
  if (const absl::Status status = catalog_.AddNamespace(name); !status.ok()) {
    if (phase_ == Phase::kRunning) environment_.on_failure(status);
    return status;
  }
  return Load(name);
}

}  // namespace tenure::broker
