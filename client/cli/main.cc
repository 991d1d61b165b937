// tenure: the command-line client.
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>

#include "client/cli/console.h"
#include "client/cli/parser.h"
#include "program/standard_files.h"
#include "proto/limits.h"

namespace tenure::cli {
namespace {

constexpr const char* kHelp = R"(Examples:
  id=$(tenure submit thumbs - < cat.jpg)
  tenure result $id --wait 30s > thumb.png
  tenure map fetch < urls.txt
  tenure list --queue fetch --state failed
  tenure queue set fetch --rate 5/s
  tenure submit --help

Exit status:
  0  success                           4  no such task, group or the like
  1  the task failed or was cancelled  5  broker unreachable or access denied
  2  wrong usage or refused input      6  standard input or output failed
  3  not finished yet)";

int ExitStatus(absl::StatusCode code) {
  using Code = absl::StatusCode;
  switch (code) {
    case Code::kOk:
      return 0;
    case Code::kAborted:
    case Code::kCancelled:
      return 1;
    case Code::kInvalidArgument:
    case Code::kResourceExhausted:
    case Code::kFailedPrecondition:
    case Code::kOutOfRange:
      return kExitUsage;
    case Code::kDeadlineExceeded:
      return 3;
    case Code::kNotFound:
      return 4;
    case Code::kDataLoss:
      return 6;
    default:
      return 5;
  }
}

int Conclude(const absl::Status& status) {
  if (!status.ok()) Report(std::string(status.message()));
  return ExitStatus(status.code());
}

int Perform(Request request) {
  if (const absl::Status status = CheckOutput(); !status.ok()) return Conclude(status);
  // A reader that goes away is an error to report, after cancelling what it was waiting for.
  std::signal(SIGPIPE, SIG_IGN);
  // Commands report their own failed submits.
  request.client.log = [](std::string_view /*line*/) {};
  if (request.submits_lines && !request.patience_given) {
    request.client.wait_for_room = kMaxSubmitWait;
  }
  Client client(request.client);
  const int status = Conclude(request.command({.client = client, .json = request.json}));
  // The client's destructor would wait for submits that the command has given up on.
  if (status != 0) std::_Exit(status);
  return status;
}

int Main(int argc, char** argv) {
  Request request;
  CLI::App program("Submits tasks to a Tenure broker, and fetches their results.", "tenure");
  program.require_subcommand(0, 1);
  AddSharedFlags(program, &request);
  AddTaskCommands(program, &request);
  AddOperatingCommands(program, &request);
  AddSettingCommands(program, &request);
  program.footer(kHelp);
  if (const auto status = StartProgram(program, argc, argv)) return *status;
  if (!request.command) {
    std::cerr << program.help();
    return kExitUsage;
  }
  return Perform(std::move(request));
}

}  // namespace
}  // namespace tenure::cli

int main(int argc, char** argv) { return tenure::cli::Main(argc, argv); }
