#include "cron/zone.h"

#include <absl/status/status.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <cstdlib>
#include <fstream>
#include <string>

#include "proto/text.h"

namespace tenure {
namespace {

// Each part of an IANA name starts with a capital, unlike `localtime`, `posixrules` and `right/`.
bool IsPlainZoneName(const std::string& name) {
  for (const absl::string_view part : absl::StrSplit(name, '/')) {
    if (part.empty() || !absl::ascii_isupper(part.front())) return false;
    for (const char c : part) {
      if (!absl::ascii_isalnum(c) && c != '_' && c != '-' && c != '+') return false;
    }
  }
  return true;
}

// Abseil remembers every name that it is asked for, even one that fails, until the process ends.
// Asking only for files that it will find bounds that by the size of the zone database.
bool HasZoneFile(const std::string& name) {
  const char* folder = std::getenv("TZDIR");
  if (folder == nullptr || *folder == '\0') folder = "/usr/share/zoneinfo";
  std::ifstream file(absl::StrCat(folder, "/", name), std::ios::binary);
  std::string magic(4, '\0');
  return file.read(magic.data(), magic.size()) && magic == "TZif";
}

}  // namespace

absl::StatusOr<absl::TimeZone> LoadNamedZone(std::string_view name) {
  if (name.empty() || name == "UTC") return absl::UTCTimeZone();
  const std::string text(name);
  if (!IsPlainZoneName(text)) {
    return absl::InvalidArgumentError(
        absl::StrCat("zone ", Quoted(name), " is not an IANA name such as Europe/Berlin"));
  }
  absl::TimeZone zone;
  if (!HasZoneFile(text) || !absl::LoadTimeZone(text, &zone)) {
    return absl::InvalidArgumentError(
        absl::StrCat("zone ", Quoted(name), " is unknown to the broker's zone database (tzdata)"));
  }
  return zone;
}

}  // namespace tenure
