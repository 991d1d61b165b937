#include "worker/command/command.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "proto/limits.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace tenure::command {
namespace {

// Linux's MAX_ARG_STRLEN with 4 KiB pages, less the closing NUL.
constexpr size_t kMaxArgumentBytes = 128 * kKiB - 1;

bool IsProgram(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

absl::Status CheckArgument(const std::string& payload) {
  std::string fault;
  if (payload.size() > kMaxArgumentBytes) {
    fault = absl::StrCat("of ", payload.size(), " bytes is over the limit of ", kMaxArgumentBytes,
                         " bytes for an argument");
  } else if (payload.find('\0') != std::string::npos) {
    fault = "holds a NUL byte, which no argument can";
  } else {
    return absl::OkStatus();
  }
  return NeverRetry(absl::InvalidArgumentError(
      absl::StrCat("payload ", fault, "; without {} it goes to standard input")));
}

// Unlike a pipe, a file needs no feeding, so the command may read it late, in part or never.
absl::StatusOr<Descriptor> MemoryFile(std::string_view contents) {
  TENURE_ASSIGN_OR_RETURN(Descriptor file,
                          Descriptor::From(memfd_create("payload", MFD_CLOEXEC), "memfd_create"));
  for (size_t done = 0; done < contents.size();) {
    const ssize_t size =
        pwrite(file.get(), &contents[done], contents.size() - done, static_cast<off_t>(done));
    if (size < 0) return absl::ErrnoToStatus(errno, "can't store the payload");
    done += size;
  }
  return file;
}

std::vector<std::string> TaskVariables(const Context& task) {
  std::vector<std::string> variables = {"TENURE_TASK_ID=" + task.task_id(),
                                        "TENURE_QUEUE=" + task.queue(),
                                        absl::StrCat("TENURE_ATTEMPT=", task.attempt()),
                                        absl::StrCat("TENURE_PROGRESS_FD=", kProgressDescriptor)};
  const auto add = [&](const std::string& name, const std::string& value) {
    const auto is_named = [&](const std::string& other) { return other.starts_with(name + "="); };
    if (value.find('\0') == std::string::npos &&
        std::none_of(variables.begin(), variables.end(), is_named)) {
      variables.push_back(absl::StrCat(name, "=", value));
    }
  };
  if (!task.group().empty()) add("TENURE_GROUP", task.group());
  if (!task.mailbox().empty()) add("TENURE_MAILBOX", task.mailbox());
  for (auto& [name, value] : task.headers()) {
    for (char& c : name) c = absl::ascii_isalnum(c) ? absl::ascii_toupper(c) : '_';
    add("TENURE_HEADER_" + name, value);
  }
  return variables;
}

}  // namespace

absl::StatusOr<Command> Command::Find(std::vector<std::string> words) {
  const std::string name = words.front();
  if (name.find('/') != std::string::npos) {
    if (IsProgram(name)) return Command(name, std::move(words));
    return absl::InvalidArgumentError("command " + Quoted(name) + " is not an executable file");
  }
  const char* folders = std::getenv("PATH");
  for (const absl::string_view folder : absl::StrSplit(folders ? folders : "/usr/bin:/bin", ':')) {
    const std::string path = absl::StrCat(folder.empty() ? "." : folder, "/", name);
    if (IsProgram(path)) return Command(path, std::move(words));
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "command ", Quoted(name), " was not found on PATH",
      name.find(' ') == std::string::npos ? "" : "; for a shell, write: -- sh -c '...'"));
}

absl::StatusOr<Launch> Command::Prepare(const Context& task) const {
  Launch launch{.path = path_, .arguments = words_, .variables = TaskVariables(task)};
  std::string_view input = task.payload();
  for (std::string& argument : launch.arguments) {
    if (argument != "{}") continue;
    TENURE_RETURN_IF_ERROR(CheckArgument(task.payload()));
    argument = task.payload();
    input = {};
  }
  TENURE_ASSIGN_OR_RETURN(launch.files[STDIN_FILENO], MemoryFile(input));
  return launch;
}

}  // namespace tenure::command
