#include "worker/command/task_folder.h"

#include <absl/strings/str_cat.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <random>

#include "proto/limits.h"
#include "proto/status_macros.h"

namespace tenure::command {
namespace {

namespace fs = std::filesystem;

constexpr const char* kStateFile = "state";

absl::Status WriteFile(const fs::path& path, const std::string& bytes) {
  std::ofstream file(path, std::ios::binary);
  file << bytes;
  file.close();
  return file ? absl::OkStatus() : absl::ErrnoToStatus(errno, "can't write " + path.string());
}

}  // namespace

FolderPrefix::FolderPrefix() {
  const char* parent = std::getenv("TMPDIR");
  std::random_device random;
  // Absolute, since a command may change its folder.
  std::error_code ignored;
  path_ = fs::absolute(parent != nullptr && *parent != '\0' ? parent : "/tmp", ignored) /
          absl::StrCat("tenure-", absl::Hex(random()), absl::Hex(random()), "-");
}

void FolderPrefix::RemoveAll() const {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_.parent_path(), ignored)) {
    if (entry.path().string().starts_with(path_.string())) fs::remove_all(entry, ignored);
  }
}

TaskFolder::~TaskFolder() {
  std::error_code ignored;
  if (!path_.empty()) fs::remove_all(path_, ignored);
}

absl::Status TaskFolder::Fill(const FolderPrefix& prefix, std::vector<std::string>* variables) {
  if (task_.input_count() == 0 && task_.mailbox().empty()) return absl::OkStatus();
  std::string path = prefix.path().string() + "XXXXXX";
  if (mkdtemp(path.data()) == nullptr) {
    return absl::ErrnoToStatus(errno,
                               "can't make a folder in " + prefix.path().parent_path().string());
  }
  path_ = path;
  if (task_.input_count() > 0) {
    TENURE_RETURN_IF_ERROR(WriteInputs(path_ / "inputs"));
    variables->push_back("TENURE_INPUTS=" + (path_ / "inputs").string());
  }
  if (!task_.mailbox().empty()) {
    TENURE_RETURN_IF_ERROR(WriteFile(path_ / kStateFile, task_.state()));
    variables->push_back("TENURE_STATE=" + (path_ / kStateFile).string());
  }
  return absl::OkStatus();
}

absl::Status TaskFolder::CollectState() const {
  if (task_.mailbox().empty()) return absl::OkStatus();
  const fs::path path = path_ / kStateFile;
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  if (error) {
    return absl::UnknownError(absl::StrCat("can't read $TENURE_STATE: ", error.message(),
                                           "; to delete the state, empty it"));
  }
  if (size > kMaxMailboxStateBytes) {
    return NeverRetry(absl::InvalidArgumentError(absl::StrCat(
        "state of ", size, " bytes is over the limit of ", kMaxMailboxStateBytes, " bytes")));
  }
  std::string state(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.read(state.data(), std::ssize(state))) {
    return absl::UnknownError("can't read $TENURE_STATE");
  }
  if (state != task_.state()) task_.set_state(std::move(state));
  return absl::OkStatus();
}

absl::Status TaskFolder::WriteInputs(const fs::path& folder) const {
  if (mkdir(folder.c_str(), S_IRWXU) != 0) {
    return absl::ErrnoToStatus(errno, "can't make " + folder.string());
  }
  const size_t digits = std::to_string(task_.input_count()).size();
  for (size_t i = 0; i < task_.input_count(); ++i) {
    // Of one width, so that a shell's * gives them in order.
    std::string name = std::to_string(i + 1);
    name.insert(0, digits - name.size(), '0');
    const absl::StatusOr<Outcome> input = task_.InputOutcome(i);
    if (!input.ok() && !absl::IsNotFound(input.status())) return input.status();
    const absl::Status end = input.ok() ? input->ToStatus() : input.status();
    TENURE_RETURN_IF_ERROR(
        end.ok() ? WriteFile(folder / name, input->result)
                 : WriteFile(folder / (name + ".error"), absl::StrCat(end.message(), "\n")));
  }
  return absl::OkStatus();
}

}  // namespace tenure::command
