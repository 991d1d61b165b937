// The commands of `tenure` that list, change and follow many tasks.
#include "tests/e2e/fixture.h"

namespace tenure::e2e {
namespace {

using OperatingTest = EndToEnd;

TEST_F(OperatingTest, TiesBetweenTasksReachTheBroker) {
  const std::string input = Submit("input");
  Output("tenure group create g; tenure limit set host --concurrency 9");
  const std::string id = Output(
      "tenure submit q p --group g --after " + input +
      " --run-regardless --mailbox m --fairness f --limit host:a:8080=2 --limit 'host:?x=1=1'");
  EXPECT_EQ(Output("tenure status --json " + id + " | jq -c '.options | .limits |= sort'"),
            R"({"group":"g","after":[")" + input +
                R"("],"run_regardless":true,"mailbox":"m",)"
                R"("fairness":"f","limits":["host:?x=1=1","host:a:8080=2"]})");
  EXPECT_THAT(Output("tenure status " + id), ::testing::ContainsRegex("mailbox +m\n"));

  EXPECT_THAT(Shell("tenure submit q p --limit typo"), Fails(2, "typo"));
  EXPECT_THAT(Shell("tenure submit q p --limit host:a=b"), Fails(2, "add =1"));
  EXPECT_THAT(Shell("tenure submit q p --group typo"), Fails(2, "typo"));
  EXPECT_THAT(Shell("tenure submit q p --mailbox ''"), Fails(2, "empty"));
  EXPECT_THAT(Shell("tenure submit q p --after typo"), Fails(4, "typo"));
}

TEST_F(OperatingTest, ListFiltersAndPages) {
  const std::string ids = Output("seq 2500 | tenure submit q --lines");
  const std::string cancelled = Output("tenure submit other a");
  Output("tenure cancel " + cancelled);

  EXPECT_EQ(Output("tenure list --queue q --state ready --json | jq -r .id"), ids);
  EXPECT_EQ(Output("tenure list --reason cancel_requested --json | jq -r .id"), cancelled);
  EXPECT_THAT(Lines(Output("tenure list --state failed,cancelled")),
              ElementsAre(HasSubstr("STATE"), HasSubstr(cancelled + "  other  cancelled")));
  EXPECT_EQ(Output(R"(tenure list --queue q --limit 1200 --json 2> hint | jq -r .id
                      tenure list --queue q $(grep -o -- '--cursor .*' hint) --json | jq -r .id)"),
            ids);
  EXPECT_THAT(Shell("tenure list --state done"), Fails(2, "succeeded"));
  EXPECT_THAT(Shell("tenure list --group typo"), Fails(4, "typo"));
}

TEST_F(OperatingTest, ChangesTouchOnlyWhatTheyAreToldTo) {
  const std::string a = Submit("a");
  const std::string b = Submit("b");
  Output("seq 3 | tenure submit other --lines");
  for (const std::string command : {"tenure cancel", "tenure redrive", "tenure purge"}) {
    EXPECT_THAT(Shell(command), Fails(2, "--all"));
    EXPECT_THAT(Shell(command + " --queue '' --state ready"), Fails(2, "empty"));
  }
  EXPECT_THAT(Shell("tenure purge " + a + " typo"), Fails(4, "typo"));

  EXPECT_THAT(Shell("tenure cancel " + a + " " + b), Prints("cancelled\ncancelled\n"));
  EXPECT_THAT(Shell("tenure purge " + a), Prints("1 task purged\n"));
  EXPECT_THAT(Shell("tenure status " + a), Fails(4, a));
  EXPECT_THAT(Shell("tenure redrive --all"), Prints("0 tasks redriven\n"));
  EXPECT_THAT(Shell("tenure cancel --queue other --json"), Prints("{\"count\":3}\n"));
  EXPECT_THAT(Shell("tenure purge --all"), Prints("4 tasks purged\n"));
}

TEST_F(OperatingTest, WatchOfATaskEndsWithIt) {
  const std::string id = Submit("a", {.retry = {.initial_wait = 1ms}});
  const Process& watch = Start({"tenure", "watch", id, "--results", "--progress"});
  watch.WaitForLine("watching");
  StartWorker(R"([ $TENURE_ATTEMPT = 2 ] || { printf 'oops\033' >&2; exit 1; }
                 echo 1/2 half >&3; await go; printf fine)");
  EXPECT_THAT(watch.WaitForLine("progress"), HasSubstr("done=1 total=2 message=half"));
  Release("go");

  EXPECT_EQ(watch.Wait(), 0);
  EXPECT_THAT(watch.out(), HasSubstr(R"(outcome=failed error=exit status 1\noops\x1b)"));
  EXPECT_THAT(Lines(watch.out()).back(), AllOf(HasSubstr(id + "  succeeded"), HasSubstr("=fine")));
  EXPECT_THAT(Shell("tenure watch typo"), Fails(4, "typo"));
  EXPECT_THAT(Shell("tenure watch --cursor typo"), Fails(2, "cursor"));
}

TEST_F(OperatingTest, WatchOfAGroupEndsWhenItIsComplete) {
  Output("tenure group create g");
  const Process& watch = Start({"tenure", "watch", "--group", "g"});
  watch.WaitForLine("watching");
  const std::string outside = Submit("outside");
  const std::string member = Submit("member", {.group = "g"});
  Output("tenure group cancel g");

  EXPECT_EQ(watch.Wait(), 0);
  EXPECT_THAT(watch.out(), AllOf(HasSubstr(member + "  cancelled"), Not(HasSubstr(outside))));
  EXPECT_THAT(Lines(watch.out()).back(), HasSubstr("group g  complete  done=1 total=1"));
}

TEST_F(OperatingTest, LogsShowTheRunningAttemptAndThenItsError) {
  StartWorker("echo one >&2; await next; echo two >&2; await end; exit 65");
  const std::string id = Submit("a");
  AwaitPrints("tenure logs " + id, "one\n");
  const Process& follow = Start({"tenure", "logs", id, "--follow"});
  follow.WaitForLine("one");
  Release("next");
  follow.WaitForLine("two");
  EXPECT_EQ(follow.out(), "one\ntwo\n");

  Release("end");
  EXPECT_EQ(follow.Wait(), 0);
  EXPECT_THAT(follow.out(), HasSubstr("exit status 65"));
  EXPECT_THAT(Shell("tenure logs " + id), Prints("exit status 65\none\ntwo\n"));
  EXPECT_THAT(Shell("tenure logs -f " + id), Prints("exit status 65\none\ntwo\n"));
}

TEST_F(OperatingTest, WorkersAreListedWithWhatTheyHold) {
  StartWorker("await never", {"--name", "ada", "--slots", "2"});
  const std::string id = Submit("a");
  AwaitRuns(1);
  EXPECT_EQ(Output("tenure workers --json | jq -c '[.connected, .queues, .slots, .tasks]'"),
            R"([true,["q"],2,[")" + id + R"("]])");
  EXPECT_THAT(Lines(Output("tenure workers")).back(), AllOf(HasSubstr("ada"), HasSubstr(id)));
}

TEST_F(OperatingTest, NamespacesAreListed) {
  Output("tenure submit q a --namespace lab");
  EXPECT_THAT(Shell("tenure namespace list"), Prints("default\nlab\n"));
}

TEST_F(OperatingTest, GroupGivesItsResultsInEitherOrder) {
  EXPECT_THAT(Shell("tenure group create g"), Prints("g\n"));
  Output("tenure submit q late --group g; tenure submit q early --group g --priority 1");
  EXPECT_THAT(Shell("tenure group wait g --wait 10ms"), Fails(3, "sealed"));
  Output("tenure group seal g");
  EXPECT_THAT(Shell("tenure submit q a --group g"), Fails(2, "sealed"));
  StartCommandWorker({"cat"});

  EXPECT_THAT(Shell("tenure group wait g --results"), Prints("early\nlate\n"));
  EXPECT_THAT(Shell("tenure group wait g --results --submit-order"), Prints("late\nearly\n"));
  EXPECT_THAT(Shell("tenure group wait g --json | jq .succeeded"), Prints("2\n"));
  EXPECT_THAT(Output("tenure group list"), ::testing::ContainsRegex("\ng +complete +- +2 +2 "));
  EXPECT_THAT(Shell("tenure group show typo"), Fails(4, "typo"));
}

TEST_F(OperatingTest, GroupDeadlineFailsNestedMembers) {
  Output("tenure group create outer --deadline 3s");
  const std::string id = Submit("a", {.group = Output("tenure group create --parent outer")});
  EXPECT_EQ(Shell("tenure group wait outer").status, 1);
  EXPECT_EQ(Story(Lookup(id)), "failed/deadline_exceeded");
}

TEST_F(OperatingTest, GroupWaitShowsDoneAndTotalOnATerminal) {
  StartWorker(R"([ "$1" != 4 ] || await go)");
  Output("tenure group create g; seq 4 | tenure submit q --lines --group g; tenure group seal g");
  const Process& terminal =
      Start({"script", "--quiet", "--return", "--command", "tenure group wait g", "/dev/null"},
            {.piped_input = true});
  WaitUntil("the bar shows", [&] { return ::testing::Value(terminal.out(), HasSubstr("] 3/4")); });
  Release("go");
  EXPECT_EQ(terminal.Wait(), 0);
}

}  // namespace
}  // namespace tenure::e2e
