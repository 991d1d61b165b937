// The flags and help of the commands that look at many tasks, or act on them.
#include <string>

#include "client/cli/fleet.h"
#include "client/cli/group.h"
#include "client/cli/parser.h"
#include "client/cli/selection.h"
#include "client/cli/watch.h"

namespace tenure::cli {
namespace {

// For a TaskFilter or WatchOptions.
template <typename Filter>
void AddScopeFlags(CLI::App& app, Filter* filter) {
  AddParsedFlag(app, "--queue", Storing(ParseWord, &filter->queue), "Only tasks of this queue")
      ->type_name("NAME");
  AddParsedFlag(app, "--group", Storing(ParseWord, &filter->group),
                "Only tasks in this group, at any depth")
      ->type_name("NAME");
  AddRepeatedFlag(app, "--state", Appending(ParseState, &filter->states),
                  "waiting, ready, running, succeeded, failed or cancelled")
      ->type_name("STATE")
      ->delimiter(',');
}

void AddFilterFlags(CLI::App& app, TaskFilter* filter) {
  AddScopeFlags(app, filter);
  AddParsedFlag(app, "--reason", Storing(ParseReason, &filter->reason),
                "Only tasks that ended for this reason, such as timeout")
      ->type_name("REASON");
}

void AddList(CLI::App& program, Request* request) {
  auto [app, arguments] = AddCommand(program, request, "list", "List tasks, oldest first", List, R"(
  tenure list --queue thumbs --state failed
  tenure list --state ready,running --limit 20
  tenure list --group crawl --reason timeout --json | jq -r .id)");
  AddFilterFlags(app, &arguments.filter);
  AddCountFlag(app, "--limit", &arguments.limit, 1, kEveryTask,
               "Stop after this many, and print a cursor for the rest (default: all)");
  app.add_option("--cursor", arguments.cursor, "Go on from an earlier list")->type_name("CURSOR");
}

void AddChanges(CLI::App& program, Request* request) {
  const auto add = [&](const char* name, const char* summary, auto run, const char* examples) {
    auto [app, arguments] = AddCommand(program, request, name, summary, run, examples);
    app.add_option("id", arguments.filter.task_ids, "Only these tasks");
    AddFilterFlags(app, &arguments.filter);
    app.add_flag("--all", arguments.all, "Every task of the namespace, if nothing else is given");
  };
  add("cancel", "Cancel tasks, and stop their handlers", Cancel, R"(
  tenure cancel $id
  tenure cancel --queue mail --state waiting)");
  add("redrive", "Give failed tasks a new life, under their IDs", Redrive, R"(
  tenure redrive $id
  tenure redrive --queue fetch --reason timeout)");
  add("purge", "Remove tasks, first cancelling unfinished ones", Purge, R"(
  tenure purge $id
  tenure purge --queue fetch --state failed)");
}

void AddWatch(CLI::App& program, Request* request) {
  auto [app, arguments] =
      AddCommand(program, request, "watch", "Print each change of state as it happens", Watch, R"(
  tenure watch $id --progress
  tenure watch --queue thumbs --state failed
  tenure watch --json --cursor $(tail -n1 events | jq -r .cursor) >> events)");
  WatchOptions& options = arguments.options;
  AddParsedFlag(app, "id", Storing(ParseWord, &options.task_id), "Only this task, until it ends");
  AddScopeFlags(app, &options);
  app.add_option("--cursor", options.cursor, "Start after this event (default: now)")
      ->type_name("CURSOR");
  app.add_flag("--results", options.include_results, "Show results too");
  app.add_flag("--progress", arguments.progress, "Show running tasks' progress too");
}

void AddLogs(CLI::App& program, Request* request) {
  auto [app, arguments] =
      AddCommand(program, request, "logs",
                 "Print the end of a running task's log, or its last error", ShowLogs, R"(
  tenure logs $id
  tenure logs $id --follow)");
  app.add_option("id", arguments.id, "As printed by submit")->required();
  app.add_flag("-f,--follow", arguments.follow, "Go on until the task has ended");
}

void AddGroupCreate(CLI::App& noun, Request* request) {
  auto [app, arguments] =
      AddCommand(noun, request, "create", "Create a group, and print its name", CreateGroup, R"(
  tenure group create nightly --deadline 2h
  step=$(tenure group create --parent nightly))");
  app.add_option("name", arguments.options.name, "Default: a random one");
  AddParsedFlag(app, "--parent", Storing(ParseWord, &arguments.parent), "Nest in this group")
      ->type_name("NAME");
  AddDurationFlag(app, "--deadline", &arguments.options.deadline,
                  "Fail the members that are unfinished by then");
}

void AddGroupWait(CLI::App& noun, Request* request) {
  auto [app, arguments] =
      AddCommand(noun, request, "wait", "Wait until it is complete; exit 0 if every task succeeded",
                 WaitForGroup, R"(
  tenure group wait nightly --wait 1h
  tenure group wait nightly --results --submit-order > results.txt)");
  app.add_option("name", arguments.name, "Which group")->required();
  CLI::Option* results =
      app.add_flag("--results", arguments.results, "Print its own tasks' results as they end");
  app.add_flag("--submit-order", arguments.submit_order, "Print them in the order of submission")
      ->needs(results);
  AddDurationFlag(app, "--wait", &arguments.limit, "Give up after this, with exit status 3")
      ->excludes(results);
}

void AddGroup(CLI::App& program, Request* request) {
  CLI::App& noun = AddNoun(program, request, "group",
                           "Sets of tasks with one deadline, one cancel and one wait", R"(
  tenure group create nightly --deadline 2h
  tenure submit fetch --lines --group nightly < urls.txt
  tenure group seal nightly && tenure group wait nightly)");
  AddGroupCreate(noun, request);
  AddNamedCommand(noun, request, "seal", "Close it to new members", SealGroup,
                  "\n  tenure group seal nightly");
  AddNamedCommand(noun, request, "show", "Show its state and counts", ShowGroup,
                  "\n  tenure group show nightly --json | jq .failed");
  AddGroupWait(noun, request);
  AddNamedCommand(noun, request, "cancel", "Cancel it, and all below it", CancelGroup,
                  "\n  tenure group cancel nightly");
  AddCommand(noun, request, "list", "List the groups", ListGroups, "\n  tenure group list");
}

void AddInspections(CLI::App& program, Request* request) {
  AddCommand(program, request, "workers", "List the workers, and the tasks that they hold",
             ListWorkers, R"(
  tenure workers
  tenure workers --json | jq -r '.tasks[]')");

  const std::string show_mailbox = "\n  tenure mailbox show account-7 --json | jq -r .state";
  AddNamedCommand(
      AddNoun(program, request, "mailbox", "Keys whose tasks run one at a time", show_mailbox),
      request, "show", "Show its length, its first task and its state", ShowMailbox, show_mailbox);

  const std::string list_namespaces = "\n  tenure namespace list";
  AddCommand(AddNoun(program, request, "namespace", "Separate worlds of queues", list_namespaces),
             request, "list", "Print their names", ListNamespaces, list_namespaces);
}

}  // namespace

void AddOperatingCommands(CLI::App& program, Request* request) {
  for (const auto add : {AddList, AddChanges, AddWatch, AddLogs, AddGroup, AddInspections}) {
    add(program, request);
  }
}

}  // namespace tenure::cli
