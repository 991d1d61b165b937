// Joins flags to commands. Only this header and the files that define flags include CLI11, which is
// slow to compile: a family of commands has one such file, and a line in main.cc.
#ifndef TENURE_CLIENT_CLI_PARSER_H_
#define TENURE_CLIENT_CLI_PARSER_H_

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "client/cli/invocation.h"
#include "client/cli/syntax.h"
#include "program/command_line.h"
#include "program/connection_flags.h"

namespace tenure::cli {

// What the command line asked for.
struct Request {
  ClientOptions client;
  bool json = false;
  bool submits_lines = false;
  bool patience_given = false;
  std::function<absl::Status(const Invocation&)> command;
};

// Adds the flags that may stand before or after any command's name.
inline void AddSharedFlags(CLI::App& app, Request* request) {
  app.add_flag("--json", request->json, "Print JSON, one object a line");
  AddConnectionFlags(app, &request->client.connection);
  const auto set_patience = [request](Duration patience) {
    request->client.give_up_after = request->client.connect_timeout = patience;
    request->patience_given = true;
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

// Adds a noun such as `queue`, under which AddCommand puts its verbs.
inline CLI::App& AddNoun(CLI::App& program, Request* request, const std::string& name,
                         const std::string& summary, const std::string& examples) {
  CLI::App& app = *program.add_subcommand(name, summary)->group("Commands");
  app.require_subcommand(1)->footer("Examples:" + examples);
  AddSharedFlags(app, request);
  return app;
}

// Adds a command that takes only the name of a queue, a group or the like.
inline void AddNamedCommand(CLI::App& noun, Request* request, const std::string& name,
                            const std::string& summary,
                            absl::Status (*run)(const Invocation&, const NameArgument&),
                            const std::string& examples) {
  auto [app, arguments] = AddCommand(noun, request, name, summary, run, examples);
  app.add_option("name", arguments.name, "Which " + noun.get_name())->required();
}

// Adds a flag, or an argument, whose text `take` reads. An error from it is wrong usage.
CLI::Option* AddParsedFlag(CLI::App& app, const std::string& name,
                           const std::function<absl::Status(const std::string&)>& take,
                           const std::string& description);
// The same for a flag that may be given many times.
CLI::Option* AddRepeatedFlag(CLI::App& app, const std::string& name,
                             const std::function<absl::Status(const std::string&)>& take,
                             const std::string& description);

// For those two: stores what `parse` makes of the text in `target`, or appends it to `list`.
template <typename Value, typename Target>
auto Storing(absl::StatusOr<Value> (*parse)(const std::string&), Target* target) {
  return [=](const std::string& text) {
    const absl::StatusOr<Value> value = parse(text);
    if (value.ok()) *target = *value;
    return value.status();
  };
}
template <typename Value>
auto Appending(absl::StatusOr<Value> (*parse)(const std::string&), std::vector<Value>* list) {
  return [=](const std::string& text) {
    const absl::StatusOr<Value> value = parse(text);
    if (value.ok()) list->push_back(*value);
    return value.status();
  };
}

// Adds a flag for a whole number from `least` to `most`, in decimal.
template <typename Target>
CLI::Option* AddCountFlag(CLI::App& app, const std::string& name, Target* target, uint64_t least,
                          uint64_t most, const std::string& description) {
  const auto take = [=](const std::string& text) {
    const absl::StatusOr<uint64_t> count = ParseCount(text, least, most);
    if (count.ok()) *target = *count;
    return count.status();
  };
  return AddParsedFlag(app, name, take, description)->type_name("N");
}

// The options that a queue can have defaults for.
void AddPolicyFlags(CLI::App& app, TaskOptions* options, const std::string& heading);
// The queue, and every option of a task.
void AddTaskFlags(CLI::App& app, std::string* queue, TaskOptions* options);

// submit, result, status, run, map and health.
void AddTaskCommands(CLI::App& program, Request* request);
// list, cancel, redrive, purge, watch, logs, workers, group, mailbox and namespace.
void AddOperatingCommands(CLI::App& program, Request* request);
// queue, limit and schedule.
void AddSettingCommands(CLI::App& program, Request* request);

}  // namespace tenure::cli

#endif  // TENURE_CLIENT_CLI_PARSER_H_
