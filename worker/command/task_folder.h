// The files through which a command gets its inputs' results and its mailbox's state.
#ifndef TENURE_WORKER_COMMAND_TASK_FOLDER_H_
#define TENURE_WORKER_COMMAND_TASK_FOLDER_H_

#include <absl/status/status.h>

#include <filesystem>
#include <string>
#include <vector>

#include "tenure/context.h"

namespace tenure::command {

// Where one worker's task folders go: under $TMPDIR, with names that start alike.
class FolderPrefix {
 public:
  FolderPrefix();

  const std::filesystem::path& path() const { return path_; }

  // For the guardian, once the worker has died.
  void RemoveAll() const;

 private:
  std::filesystem::path path_;
};

// A private folder, made only if the task has inputs or a mailbox, and removed on destruction.
class TaskFolder {
 public:
  explicit TaskFolder(Context& task) : task_(task) {}
  TaskFolder(const TaskFolder&) = delete;
  TaskFolder& operator=(const TaskFolder&) = delete;
  ~TaskFolder();

  // Writes the files, and appends the NAME=VALUE variables that name them.
  absl::Status Fill(const FolderPrefix& prefix, std::vector<std::string>* variables);

  // Makes what the command left in the state's file the mailbox's new state.
  absl::Status CollectState() const;

 private:
  absl::Status WriteInputs(const std::filesystem::path& folder) const;

  Context& task_;
  std::filesystem::path path_;
};

}  // namespace tenure::command

#endif  // TENURE_WORKER_COMMAND_TASK_FOLDER_H_
