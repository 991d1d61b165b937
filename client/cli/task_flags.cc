// The flags and help of the commands that submit tasks and follow them.
#include <string>

#include "client/cli/health.h"
#include "client/cli/map.h"
#include "client/cli/parser.h"
#include "client/cli/submit.h"
#include "client/cli/task.h"
#include "proto/limits.h"

namespace tenure::cli {
namespace {

constexpr const char* kPayloadHelp = "The payload, or - to read it from standard input";

void AddLookupFlags(CLI::App& app, LookupArguments* arguments) {
  app.add_option("id", arguments->id, "As printed by submit")->required();
  AddDurationFlag(app, "--wait", &arguments->wait,
                  "Wait this long, or \"forever\", for the task to end (default 0)");
}

void AddSubmit(CLI::App& program, Request* request) {
  auto [app, arguments] =
      AddCommand(program, request, "submit", "Submit a task, and print its ID", Submit, R"(
  id=$(tenure submit thumbs - < cat.jpg)
  tenure submit mail '{"to": "ada"}' --delay 1h --idempotency-key welcome-ada
  tenure submit merge "" --after $left --after $right
  tenure submit fetch $url --limit host:example.com:8080 --fairness ada
  tenure submit fetch --lines --timeout 30s < urls.txt > ids.txt)");
  AddTaskFlags(app, &arguments.queue, &arguments.options);
  const auto set = [payload = &arguments.payload](const std::string& text) { *payload = text; };
  app.add_option_function<std::string>("payload", set, kPayloadHelp);
  app.add_flag("--lines", arguments.lines, "Make a task of each line of standard input")
      ->each([request](const std::string& /*value*/) { request->submits_lines = true; });
}

void AddResult(CLI::App& program, Request* request) {
  auto [app, arguments] =
      AddCommand(program, request, "result", "Print a task's result, unchanged", ShowResult, R"(
  tenure result $id --wait 30s > thumb.png
  tenure result $id || echo "exit $?: 1 failed, 3 not finished, 4 no such task")");
  AddLookupFlags(app, &arguments);
}

void AddStatus(CLI::App& program, Request* request) {
  auto [app, arguments] =
      AddCommand(program, request, "status", "Show a task's state and attempts", ShowStatus, R"(
  tenure status $id
  tenure status $id --wait 1m --json | jq -r .state)");
  AddLookupFlags(app, &arguments);
}

void AddRun(CLI::App& program, Request* request) {
  auto [app, arguments] = AddCommand(
      program, request, "run", "Submit a task and print its result; Ctrl-C cancels it", Run, R"(
  tenure run thumbs - --deadline 5s < cat.jpg > thumb.png
  tenure run sums README.md --attempts 1)");
  AddTaskFlags(app, &arguments.queue, &arguments.options);
  app.add_option("payload", arguments.payload, kPayloadHelp)->required();
}

void AddMap(CLI::App& program, Request* request) {
  auto [app, arguments] =
      AddCommand(program, request, "map",
                 "Run a task for each line of input, and print the results in order", Map, R"(
  tenure map fetch --timeout 30s < urls.txt
  tenure map fetch --group crawl < urls.txt    # Ctrl-C detaches; the same command resumes
  git ls-files | tenure map sums > SHA256SUMS
  tenure map fetch --json < urls.txt | jq 'select(.state != "succeeded") | .line')");
  AddTaskFlags(app, &arguments.queue, &arguments.options);
  AddCountFlag(app, "--in-flight", &arguments.in_flight, 1, kMaxAwaitedTasks,
               "The most tasks that are submitted and not yet printed (default 1000)");
  app.preparse_callback([request](size_t /*words*/) { request->submits_lines = true; });
  app.add_flag("--raw", arguments.raw, "Add no newline after a result that lacks one");
}

void AddHealth(CLI::App& program, Request* request) {
  AddCommand(program, request, "health", "Check that a broker is serving", CheckHealth, R"(
  tenure health --broker 127.0.0.1:7470
  tenure health --give-up-after 1m    # wait for a broker that is starting)");
}

}  // namespace

void AddTaskCommands(CLI::App& program, Request* request) {
  for (const auto add : {AddSubmit, AddResult, AddStatus, AddRun, AddMap, AddHealth}) {
    add(program, request);
  }
}

}  // namespace tenure::cli
