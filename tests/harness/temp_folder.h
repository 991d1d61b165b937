#ifndef TENURE_TESTS_HARNESS_TEMP_FOLDER_H_
#define TENURE_TESTS_HARNESS_TEMP_FOLDER_H_

#include <string>
#include <string_view>

namespace tenure::harness {

// A new, empty folder under $TMPDIR, removed with its contents on destruction.
class TempFolder {
 public:
  TempFolder();
  ~TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;

  const std::string& path() const { return path_; }
  std::string Path(std::string_view name) const;

  // Empty if there is no such file.
  std::string Read(std::string_view name) const;
  void Write(std::string_view name, std::string_view contents) const;

 private:
  std::string path_;
};

}  // namespace tenure::harness

#endif  // TENURE_TESTS_HARNESS_TEMP_FOLDER_H_
