#include "broker/runtime/headroom.h"

#include <absl/strings/str_cat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>

#include "proto/status_macros.h"

namespace tenure::broker {

absl::Status Headroom::CheckRoomToSubmit() const {
  TENURE_RETURN_IF_ERROR(CheckMemory(1));
  return CheckDisk(limits_.min_free_disk_bytes);
}

absl::Status Headroom::CheckMemory(uint64_t times_the_limit) const {
  if (const size_t used = memory_bytes_; used / times_the_limit >= limits_.backlog_memory_bytes) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "the broker is short of memory: unfinished tasks take ", used, " bytes, and the limit is ",
        limits_.backlog_memory_bytes, " (--backlog-memory)"));
  }
  return absl::OkStatus();
}

absl::Status Headroom::CheckDisk(uint64_t wanted_bytes) const {
  TENURE_ASSIGN_OR_RETURN(const uint64_t free_bytes, database_.FreeBytes());
  if (free_bytes >= wanted_bytes) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat("the broker is short of disk: ", free_bytes,
                                                   " bytes are free, and it keeps ", wanted_bytes,
                                                   " (--min-free-disk)"));
}

uint64_t AvailableMemoryBytes() {
  uint64_t bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  // The limit of this process's control group (version 2), or of any group above it.
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::")) continue;
    std::filesystem::path group = "/sys/fs/cgroup";
    for (const std::filesystem::path& part : std::filesystem::path("." + line.substr(3))) {
      group /= part;
      if (uint64_t limit = 0; std::ifstream(group / "memory.max") >> limit) {
        bytes = std::min(bytes, limit);
      }
    }
  }
  return bytes;
}

}  // namespace tenure::broker
