// The flags and help of the commands that change settings: queues, limits and schedules.
#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "client/cli/limit.h"
#include "client/cli/parser.h"
#include "client/cli/queue.h"
#include "client/cli/schedule.h"

namespace tenure::cli {
namespace {

constexpr uint64_t kMostOfSetting = std::numeric_limits<uint32_t>::max();
constexpr const char* kZoneHelp = "An IANA name such as Europe/Berlin (default UTC)";
constexpr const char* kCronHelp = "Five fields, six with seconds first, or a name such as @daily";

void AddThrottleFlags(CLI::App& app, std::optional<uint32_t>* concurrency, RateChange* change) {
  AddCountFlag(app, "--concurrency", concurrency, 0, kMostOfSetting,
               "The most at once, over all workers; 0 for no bound");
  AddParsedFlag(app, "--rate", Storing(ParseRate, &change->rate),
                "Starts, as in 5/s, 100/m or 1/10s; 0 for no bound")
      ->type_name("RATE");
  AddCountFlag(app, "--burst", &change->burst, 0, kMostOfSetting,
               "Starts that are saved up while idle; 0 for the default");
}

void AddQueueSet(CLI::App& noun, Request* request) {
  auto [app, arguments] =
      AddCommand(noun, request, "set", "Change some settings, and keep the rest", SetQueue, R"(
  tenure queue set fetch --concurrency 20 --rate 5/s --burst 10
  tenure queue set fetch --cap 100000 --cap-per-key 1000
  tenure queue set fetch --timeout 30s --attempts 3)");
  QueueSettings& settings = arguments.settings;
  app.add_option("name", arguments.name, "Which queue")->required();
  AddThrottleFlags(app, &settings.concurrency, &arguments.rate);
  AddCountFlag(app, "--cap", &settings.cap, 0, kMostOfSetting,
               "Submits wait while this many tasks are unfinished; 0 for no cap");
  AddCountFlag(app, "--cap-per-key", &settings.cap_per_key, 0, kMostOfSetting,
               "The same for each fairness key");
  app.add_flag("--clear-defaults", arguments.clear_defaults, "Forget the earlier defaults");
  AddPolicyFlags(app, &arguments.defaults, "Defaults for its tasks");
}

void AddQueue(CLI::App& program, Request* request) {
  CLI::App& noun = AddNoun(program, request, "queue", "Queues' figures and settings", R"(
  tenure queue list
  tenure queue set fetch --concurrency 20 --timeout 30s)");
  AddCommand(noun, request, "list", "List the queues", ListQueues, "\n  tenure queue list");
  AddNamedCommand(noun, request, "show", "Show its figures and settings", ShowQueue,
                  "\n  tenure queue show fetch --json | jq .ready");
  AddQueueSet(noun, request);
  AddNamedCommand(noun, request, "pause", "Start no more of its tasks", PauseQueue,
                  "\n  tenure queue pause fetch");
  AddNamedCommand(noun, request, "resume", "Undo a pause", ResumeQueue,
                  "\n  tenure queue resume fetch");
}

void AddLimit(CLI::App& program, Request* request) {
  CLI::App& noun = AddNoun(program, request, "limit", "Semaphores and rates over all workers", R"(
  tenure limit set host --concurrency 2 --rate 5/s
  tenure submit fetch $url --limit host:example.com)");
  auto [app, arguments] = AddCommand(noun, request, "set",
                                     "Create a limit, or change some of its settings", SetLimit, R"(
  tenure limit set database --concurrency 10
  tenure limit set host --rate 5/s --burst 10     # each key gets its own such limit
  tenure limit set host:example.com --rate 50/s   # but this one)");
  AddParsedFlag(app, "name", Storing(ParseLimitName, &arguments.name), "NAME, or NAME:KEY")
      ->required();
  AddThrottleFlags(app, &arguments.concurrency, &arguments.rate);

  AddNamedCommand(noun, request, "pause", "Start no task under a limit, or one of its keys",
                  PauseLimit, "\n  tenure limit pause host:example.com");
  AddNamedCommand(noun, request, "resume", "Undo a pause", ResumeLimit,
                  "\n  tenure limit resume host:example.com");
  AddCommand(noun, request, "list", "List the limits, and their busy or changed keys", ListLimits,
             "\n  tenure limit list");
  AddNamedCommand(noun, request, "show", "Show its settings and the units in use", ShowLimit,
                  "\n  tenure limit show database --json | jq .in_use");
  AddNamedCommand(noun, request, "delete", "Remove a limit, or a key's own settings", DeleteLimit,
                  "\n  tenure limit delete host:example.com");
}

void AddScheduleSet(CLI::App& noun, Request* request) {
  auto [app, schedule] =
      AddCommand(noun, request, "set", "Create or replace a schedule", SetSchedule, R"(
  tenure schedule set report mail daily --cron '30 6 * * mon-fri' --zone Europe/Berlin
  tenure schedule set ping fetch https://example.com --every 30s --timeout 5s)");
  app.add_option("name", schedule.name, "Names the schedule")->required();
  AddTaskFlags(app, &schedule.task.queue, &schedule.task.options);
  app.remove_option(app.get_option("--after"));
  app.remove_option(app.get_option("--run-regardless"));
  app.remove_option(app.get_option("--idempotency-key"));
  app.add_option("payload", schedule.task.payload, "Or - for standard input (default: empty)");
  CLI::Option* cron = app.add_option("--cron", schedule.cron, kCronHelp)->type_name("LINE");
  app.add_option("--zone", schedule.zone, kZoneHelp)->type_name("ZONE")->needs(cron);
  AddDurationFlag(app, "--every", &schedule.interval, "An interval, in place of --cron");
  app.add_flag("--allow-overlap", schedule.allow_overlap,
               "Submit even while the last tick's task is unfinished");
  app.add_flag("--skip-missed", schedule.skip_missed, "Drop a tick that is over a minute late");
}

void AddScheduleNext(CLI::App& noun, Request* request) {
  auto [app, arguments] =
      AddCommand(noun, request, "next", "Print a cron line's coming ticks in UTC; needs no broker",
                 ShowTicks, R"(
  tenure schedule next '*/15 9-17 * * mon-fri'
  tenure schedule next '30 2 * * *' --zone Europe/Berlin --from 2030-03-30T00:00:00Z --count 3)");
  app.add_option("cron", arguments.cron, kCronHelp)->required();
  app.add_option("--zone", arguments.zone, kZoneHelp)->type_name("ZONE");
  AddParsedFlag(app, "--from", Storing(ParseMoment, &arguments.from),
                "Start after this time, in RFC 3339 (default now)")
      ->type_name("TIME");
  AddCountFlag(app, "--count", &arguments.count, 1, kMostOfSetting, "How many (default 5)");
}

void AddSchedule(CLI::App& program, Request* request) {
  CLI::App& noun =
      AddNoun(program, request, "schedule", "Tasks that are submitted at set times", R"(
  tenure schedule set backup dumps --cron @daily
  tenure schedule next '0 9 * * mon' --zone Asia/Tokyo)");
  AddScheduleSet(noun, request);
  AddCommand(noun, request, "list", "List the schedules, with their next ticks", ListSchedules,
             "\n  tenure schedule list");
  AddNamedCommand(noun, request, "delete", "Remove a schedule, and leave its tasks", DeleteSchedule,
                  "\n  tenure schedule delete backup");
  AddScheduleNext(noun, request);
}

}  // namespace

void AddSettingCommands(CLI::App& program, Request* request) {
  for (const auto add : {AddQueue, AddLimit, AddSchedule}) add(program, request);
}

}  // namespace tenure::cli
