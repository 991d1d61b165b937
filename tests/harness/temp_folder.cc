#include "tests/harness/temp_folder.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>

namespace tenure::harness {

TempFolder::TempFolder() : path_(std::filesystem::temp_directory_path() / "tenure-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), path_);
  }
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempFolder::Path(std::string_view name) const {
  return std::filesystem::path(path_) / name;
}

std::string TempFolder::Read(std::string_view name) const {
  std::ostringstream contents;
  contents << std::ifstream(Path(name)).rdbuf();
  return contents.str();
}

void TempFolder::Write(std::string_view name, std::string_view contents) const {
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(Path(name));
  file << contents << std::flush;
}

}  // namespace tenure::harness
