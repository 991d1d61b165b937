// The flags that give a task's options.
#include <map>
#include <string>
#include <vector>

#include "client/cli/parser.h"
#include "proto/limits.h"

namespace tenure::cli {
namespace {

void AddRetryFlags(CLI::App& app, RetryPolicy* retry) {
  AddCountFlag(app, "--attempts", &retry->max_attempts, 1, kMaxAttempts,
               "Fail for good after this many errors and timeouts (default 5)");
  AddCountFlag(app, "--lost-leases", &retry->max_lost_leases, 1, kMaxLostLeases,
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

void RequireOk(const std::string& flag, const absl::Status& status) {
  if (!status.ok()) throw CLI::ValidationError(flag, std::string(status.message()));
}

}  // namespace

CLI::Option* AddParsedFlag(CLI::App& app, const std::string& name,
                           const std::function<absl::Status(const std::string&)>& take,
                           const std::string& description) {
  return app.add_option_function<std::string>(
      name, [=](const std::string& text) { RequireOk(name, take(text)); }, description);
}

CLI::Option* AddRepeatedFlag(CLI::App& app, const std::string& name,
                             const std::function<absl::Status(const std::string&)>& take,
                             const std::string& description) {
  const auto take_all = [=](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) RequireOk(name, take(text));
  };
  return app
      .add_option_function<std::vector<std::string>>(name, take_all,
                                                     description + "; may be repeated")
      ->allow_extra_args(false);
}

void AddPolicyFlags(CLI::App& app, TaskOptions* options, const std::string& heading) {
  app.option_defaults()->group(heading);
  AddDurationFlag(app, "--timeout", &options->timeout, "Bounds each attempt");
  AddDurationFlag(app, "--deadline", &options->deadline, "Bounds the task's whole life");
  AddDurationFlag(app, "--start-within", &options->start_within,
                  "Bounds the wait for the first attempt");
  AddDurationFlag(app, "--delay", &options->delay, "Start no sooner than this");
  app.add_option_function<int32_t>(
         "--priority", [options](int32_t priority) { options->priority = priority; },
         "Higher runs first (default 0)")
      ->type_name("N");
  AddRetryFlags(app, &options->retry);
  app.add_flag("--at-most-once", options->at_most_once, "Never run again once it may have started");
  AddRepeatedFlag(app, "--limit", Appending(ParseLimitUse, &options->limits),
                  "Run within this limit")
      ->type_name("NAME[:KEY][=WEIGHT]");
  app.option_defaults()->group("Options");
}

void AddTaskFlags(CLI::App& app, std::string* queue, TaskOptions* options) {
  app.add_option("queue", *queue, "Created on first use")->required();
  AddPolicyFlags(app, options, "Task options");
  app.option_defaults()->group("Task options");
  AddParsedFlag(app, "--idempotency-key", Storing(ParseWord, &options->idempotency_key),
                "If the queue has a task with this key, use that one")
      ->type_name("KEY");
  AddRepeatedFlag(app, "--header", Appending(ParseHeader, &options->headers),
                  "Travels with the task")
      ->type_name("NAME=VALUE");
  AddParsedFlag(app, "--group", Storing(ParseWord, &options->group), "Join this group")
      ->type_name("NAME");
  AddRepeatedFlag(app, "--after", Appending(ParseInput, &options->after),
                  "Wait for this task, and get its result")
      ->type_name("ID");
  app.add_flag("--run-regardless", options->run_regardless,
               "Run even if a task named by --after doesn't succeed");
  AddParsedFlag(app, "--mailbox", Storing(ParseWord, &options->mailbox),
                "Tasks with this key run one at a time, in order")
      ->type_name("KEY");
  AddParsedFlag(app, "--fairness", Storing(ParseWord, &options->fairness_key),
                "Keys take turns within the queue")
      ->type_name("KEY");
  app.option_defaults()->group("Options");
}

}  // namespace tenure::cli
