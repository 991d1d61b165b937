// Joins flags to commands. Only this header and the files that define flags include CLI11, which is
// slow to compile: a family of commands has one such file, and a line in main.cc.
#ifndef TENURE_CLIENT_CLI_PARSER_H_
#define TENURE_CLIENT_CLI_PARSER_H_

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "client/cli/invocation.h"
#include "program/command_line.h"
#include "program/connection_flags.h"

namespace tenure::cli {

// What the command line asked for.
struct Request {
  ClientOptions client;
  bool json = false;
  std::function<absl::Status(const Invocation&)> command;
};

// Adds the flags that may stand before or after any command's name.
inline void AddSharedFlags(CLI::App& app, Request* request) {
  app.add_flag("--json", request->json, "Print JSON, one object a line");
  AddConnectionFlags(app, &request->client.connection);
  const auto set_patience = [request](Duration patience) {
    request->client.give_up_after = request->client.connect_timeout = patience;
  };
  AddDurationFlag(app, "--give-up-after", set_patience,
                  "How long a call keeps trying (default 10s, or 2s if no broker has answered)")
      ->group("Connection");
}

// Adds a command under `parent`, which is the program or a noun such as `queue`. The caller ties
// flags to the arguments, which `run` is given if the user chooses this command.
template <typename Arguments>
std::pair<CLI::App&, Arguments&> AddCommand(
    CLI::App& parent, Request* request, const std::string& name, const std::string& summary,
    absl::Status (*run)(const Invocation&, const Arguments&), const std::string& examples) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& app = *parent.add_subcommand(name, summary)->group("Commands");
  app.footer("Examples:" + examples);
  AddSharedFlags(app, request);
  app.callback([=] {
    request->command = [=](const Invocation& invocation) { return run(invocation, *arguments); };
  });
  return {app, *arguments};
}

// submit, result, status, cancel, run, map and health.
void AddTaskCommands(CLI::App& program, Request* request);

}  // namespace tenure::cli

#endif  // TENURE_CLIENT_CLI_PARSER_H_
