// The flags and help of the commands that submit tasks and follow them.
#include <map>
#include <string>
#include <vector>

#include "client/cli/health.h"
#include "client/cli/map.h"
#include "client/cli/parser.h"
#include "client/cli/submit.h"
#include "client/cli/task.h"
#include "proto/limits.h"
#include "proto/text.h"

namespace tenure::cli {
namespace {

constexpr const char* kPayloadHelp = "The payload, or - to read it from standard input";

template <typename Number>
CLI::Option* AddCountFlag(CLI::App& app, const std::string& name, Number* target, size_t most,
                          const std::string& description) {
  return app.add_option(name, *target, description)
      ->type_name("N")
      ->check(CLI::Range(size_t{1}, most).description(""));
}

void AddRetryFlags(CLI::App& app, RetryPolicy* retry) {
  AddCountFlag(app, "--attempts", &retry->max_attempts, kMaxAttempts,
               "Fail for good after this many errors and timeouts (default 5)");
  AddCountFlag(app, "--lost-leases", &retry->max_lost_leases, kMaxLostLeases,
               "Fail for good after losing this many workers (default 5)");
  AddDurationFlag(app, "--backoff", &retry->initial_wait,
                  "The wait after the first failure (default 1s)");
  std::map<std::string, Backoff> kinds;
  for (const Backoff kind : {Backoff::kExponential, Backoff::kLinear, Backoff::kFixed}) {
    kinds[Name(kind)] = kind;
  }
  const auto set_kind = [=](const std::string& name) { retry->backoff = kinds.at(name); };
  app.add_option_function<std::string>("--backoff-kind", set_kind,
                                       "exponential (threefold; the default), linear or fixed")
      ->type_name("KIND")
      ->check(CLI::IsMember(kinds).description(""));
  AddDurationFlag(app, "--backoff-max", &retry->max_wait, "The longest wait (default 1h)");
}

void AddHeaderFlag(CLI::App& app, Headers* headers) {
  const auto set = [headers](const std::vector<std::string>& pairs) {
    for (const std::string& pair : pairs) {
      const size_t equals = pair.find('=');
      if (equals == std::string::npos) {
        throw CLI::ValidationError("--header", Quoted(pair) + " is not NAME=VALUE");
      }
      headers->emplace_back(pair.substr(0, equals), pair.substr(equals + 1));
    }
  };
  app.add_option_function<std::vector<std::string>>("--header", set,
                                                    "Travels with the task; may be repeated")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
}

// The queue, and the options of a task.
void AddTaskFlags(CLI::App& app, std::string* queue, TaskOptions* options) {
  app.add_option("queue", *queue, "Created on first use")->required();
  app.option_defaults()->group("Task options");
  AddDurationFlag(app, "--timeout", &options->timeout, "Bounds each attempt");
  AddDurationFlag(app, "--deadline", &options->deadline, "Bounds the task's whole life");
  AddDurationFlag(app, "--start-within", &options->start_within,
                  "Bounds the wait for the first attempt");
  AddDurationFlag(app, "--delay", &options->delay, "Start no sooner than this");
  app.add_option("--priority", options->priority, "Higher runs first (default 0)")->type_name("N");
  AddRetryFlags(app, &options->retry);
  app.add_flag("--at-most-once", options->at_most_once, "Never run again once it may have started");
  app.add_option("--idempotency-key", options->idempotency_key,
                 "If the queue has a task with this key, use that one")
      ->type_name("KEY");
  AddHeaderFlag(app, &options->headers);
  app.option_defaults()->group("Options");
}

void AddIdArgument(CLI::App& app, std::string* id) {
  app.add_option("id", *id, "As printed by submit")->required();
}

void AddLookupFlags(CLI::App& app, LookupArguments* arguments) {
  AddIdArgument(app, &arguments->id);
  AddDurationFlag(app, "--wait", &arguments->wait,
                  "Wait this long, or \"forever\", for the task to end (default 0)");
}

void AddSubmit(CLI::App& program, Request* request) {
  auto [app, arguments] =
      AddCommand(program, request, "submit", "Submit a task, and print its ID", Submit, R"(
  id=$(tenure submit thumbs - < cat.jpg)
  tenure submit mail '{"to": "ada"}' --delay 1h --idempotency-key welcome-ada
  tenure submit fetch --lines --timeout 30s < urls.txt > ids.txt)");
  AddTaskFlags(app, &arguments.queue, &arguments.options);
  const auto set = [payload = &arguments.payload](const std::string& text) { *payload = text; };
  app.add_option_function<std::string>("payload", set, kPayloadHelp);
  app.add_flag("--lines", arguments.lines, "Make a task of each line of standard input");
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

void AddCancel(CLI::App& program, Request* request) {
  auto [app, arguments] =
      AddCommand(program, request, "cancel", "Cancel a task, and stop its handler", Cancel, R"(
  tenure cancel $id
  xargs -n1 tenure cancel < ids.txt)");
  AddIdArgument(app, &arguments.id);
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
  git ls-files | tenure map sums > SHA256SUMS
  tenure map fetch --json < urls.txt | jq 'select(.state != "succeeded") | .line')");
  AddTaskFlags(app, &arguments.queue, &arguments.options);
  AddCountFlag(app, "--in-flight", &arguments.in_flight, kMaxAwaitedTasks,
               "The most tasks that are submitted and not yet printed (default 1000)");
  app.add_flag("--raw", arguments.raw, "Add no newline after a result that lacks one");
}

void AddHealth(CLI::App& program, Request* request) {
  AddCommand(program, request, "health", "Check that a broker is serving", CheckHealth, R"(
  tenure health --broker 127.0.0.1:7470
  tenure health --give-up-after 1m    # wait for a broker that is starting)");
}

}  // namespace

void AddTaskCommands(CLI::App& program, Request* request) {
  for (const auto add : {AddSubmit, AddResult, AddStatus, AddCancel, AddRun, AddMap, AddHealth}) {
    add(program, request);
  }
}

}  // namespace tenure::cli
