#include "broker/store/data_folder.h"

#include <absl/cleanup/cleanup.h>
#include <absl/memory/memory.h>
#include <absl/strings/str_cat.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>

#include "proto/status_macros.h"

namespace tenure::broker {
namespace {

absl::Status FolderError(const char* action, const std::filesystem::path& path) {
  const int error = errno;
  return absl::ErrnoToStatus(error, absl::StrCat("can't ", action, " folder ", path.string()));
}

int OpenFolder(const std::filesystem::path& path) {
  return open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

}  // namespace

absl::Status CreateFolderDurably(const std::filesystem::path& path) {
  if (access(path.c_str(), F_OK) == 0) return absl::OkStatus();
  const std::filesystem::path parent = path.has_parent_path() ? path.parent_path() : ".";
  if (parent != path) TENURE_RETURN_IF_ERROR(CreateFolderDurably(parent));
  if (mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) return FolderError("create", path);
  const int descriptor = OpenFolder(parent);
  if (descriptor < 0) return FolderError("open", parent);
  const absl::Cleanup close_parent = [descriptor] { close(descriptor); };
  return fsync(descriptor) == 0 ? absl::OkStatus() : FolderError("sync", parent);
}

absl::StatusOr<std::unique_ptr<DataFolder>> DataFolder::Lock(const std::filesystem::path& path) {
  TENURE_RETURN_IF_ERROR(CreateFolderDurably(path));
  const int descriptor = OpenFolder(path);
  if (descriptor < 0) return FolderError("open data", path);
  auto folder = absl::WrapUnique(new DataFolder(path, descriptor));
  if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) return folder;
  if (errno != EWOULDBLOCK) return FolderError("lock data", path);
  return absl::FailedPreconditionError(
      absl::StrCat("data folder ", path.string(), " is already in use by another broker"));
}

DataFolder::~DataFolder() { close(descriptor_); }

absl::StatusOr<uint64_t> DataFolder::FreeBytes() const {
  struct statvfs space {};
  if (fstatvfs(descriptor_, &space) != 0) return FolderError("measure data", path_);
  return uint64_t{space.f_bavail} * space.f_frsize;
}

}  // namespace tenure::broker
