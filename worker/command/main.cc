// tenure-worker: runs any command as the handler of a queue.
#include <absl/strings/str_cat.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "program/command_line.h"
#include "program/connection_flags.h"
#include "program/standard_files.h"
#include "proto/limits.h"
#include "proto/status_macros.h"
#include "tenure/worker.h"
#include "worker/command/attempt.h"

namespace tenure::command {
namespace {

constexpr const char* kHelp =
    R"(The command follows --, and starts once for each task, with no shell:
  standard input    the payload; or an argument that is exactly {} is replaced by it
  standard output   the result
  standard error    its tail is the error text, and what `tenure logs` shows
  exit status       0 succeeds, 65 fails for good, and anything else is retried
  environment       TENURE_TASK_ID, TENURE_ATTEMPT, TENURE_QUEUE, TENURE_GROUP, TENURE_MAILBOX,
                    and TENURE_HEADER_NAME for each header
  progress          lines of DONE[/TOTAL] [MESSAGE], written to $TENURE_PROGRESS_FD
  inputs            the results of the tasks that it runs after: files in $TENURE_INPUTS
  mailbox state     the file $TENURE_STATE; what a success leaves there is the new state

SIGTERM or Ctrl-C lets running commands finish. A second one stops them.

Examples:
  tenure-worker --queue thumbs --slots 4 -- convert - -resize 200x png:-
  tenure-worker --queue sums -- sha256sum -- {}
  tenure-worker --queue sizes -- sh -c 'wc -c < "$1" || exit 65' sh {}
  tenure-worker --queue merge -- sh -c 'sort -m "$TENURE_INPUTS"/*')";

constexpr int kExitUnreachable = 5;

struct Settings {
  std::vector<std::string> queues;
  std::vector<std::string> words;
  WorkerOptions worker;
  Duration kill_after = std::chrono::seconds(5);
};

void AddFlags(CLI::App& app, Settings* settings) {
  app.add_option("--queue", settings->queues, "The queue to serve; may be repeated")
      ->type_name("NAME")
      ->allow_extra_args(false)
      ->required();
  app.add_option("--slots", settings->worker.slots, "Commands that run at once (default 1)")
      ->type_name("N")
      ->check(CLI::Range(1U, kMaxSlots).description(""));
  AddDurationFlag(app, "--lease", &settings->worker.lease_period,
                  "Silence after which this worker's tasks go to others (default 10s)");
  AddDurationFlag(app, "--drain", &settings->worker.drain_time,
                  "Time for commands to finish after SIGTERM, or \"forever\" (default 25s)");
  AddDurationFlag(app, "--kill-after", &settings->kill_after,
                  "Time from SIGTERM to SIGKILL when a command is stopped (default 5s)");
  app.add_option("--name", settings->worker.name,
                 "Names this worker in attempt histories (default: host and process ID)")
      ->type_name("NAME");
  AddConnectionFlags(app, &settings->worker.connection);
  app.footer(kHelp);
}

void Log(std::string_view line) {
  std::fputs(absl::StrCat("tenure-worker: ", std::string(line), "\n").c_str(), stderr);
}

// Running short later would cost tasks their attempts.
absl::Status CheckDescriptorLimit(int slots) {
  constexpr rlim_t kWorkersOwn = 64;
  const rlim_t needed = kWorkersOwn + static_cast<rlim_t>(slots) * kDescriptorsPerAttempt;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  if (needed <= limit.rlim_cur) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(slots, " slots need ", needed,
                                                 " open files, but ulimit -n is ", limit.rlim_cur));
}

// So that a command which calls `tenure` reaches the same broker and namespace.
void ExportConnection(const Connection& connection) {
  if (!connection.brokers.empty()) setenv("TENURE_BROKER", connection.brokers.c_str(), 1);
  if (!connection.namespace_name.empty()) {
    setenv("TENURE_NAMESPACE", connection.namespace_name.c_str(), 1);
  }
}

absl::Status Serve(Settings settings) {
  if (settings.words.empty()) {
    return absl::InvalidArgumentError("no command; write it after --, as in: --queue NAME -- cat");
  }
  TENURE_ASSIGN_OR_RETURN(const Command command, Command::Find(settings.words));
  TENURE_RETURN_IF_ERROR(CheckDescriptorLimit(settings.worker.slots));
  ExportConnection(settings.worker.connection);
  // Left ignored by a parent, SIGCHLD would discard the commands' exit statuses.
  std::signal(SIGCHLD, SIG_DFL);
  std::signal(SIGPIPE, SIG_IGN);
  const FolderPrefix folders;
  TENURE_ASSIGN_OR_RETURN(const Guardian guardian,
                          Guardian::Start(settings.worker.slots, [&] { folders.RemoveAll(); }));

  const Handler handler = [&](Context& task) {
    absl::StatusOr<std::string> result =
        RunAttempt(command, task, guardian, folders, settings.kill_after);
    if (!result.ok()) {
      const absl::string_view error = result.status().message();
      Log(absl::StrCat("task ", task.task_id(), ", attempt ", task.attempt(), ": ",
                       error.substr(0, error.find('\n'))));
    }
    return result;
  };
  settings.worker.log = Log;
  Worker worker(settings.worker);
  for (const std::string& queue : std::set(settings.queues.begin(), settings.queues.end())) {
    worker.Handle(queue, handler);
  }
  return worker.Run();
}

int Main(int argc, char** argv) {
  // CLI11 never sees the command, as it would take a word like "[a,b]" for a list.
  char** const end = argv + argc;
  char** const dashes = std::find(argv, end, std::string_view("--"));
  Settings settings;
  if (dashes != end) settings.words.assign(dashes + 1, end);

  CLI::App app("Runs a command for each task of a Tenure queue.", "tenure-worker");
  AddFlags(app, &settings);
  if (const auto status = StartProgram(app, static_cast<int>(dashes - argv), argv)) return *status;

  const absl::Status status = Serve(std::move(settings));
  if (status.ok()) return EXIT_SUCCESS;
  Log(std::string(status.message()));
  if (absl::IsInvalidArgument(status)) return kExitUsage;
  return absl::IsUnavailable(status) ? kExitUnreachable : EXIT_FAILURE;
}

}  // namespace
}  // namespace tenure::command

int main(int argc, char** argv) { return tenure::command::Main(argc, argv); }
