// tenure-worker, and the processes that it starts.
#include <csignal>

#include "proto/limits.h"
#include "tests/e2e/fixture.h"

namespace tenure::e2e {
namespace {

using CommandTest = EndToEnd;

TEST_F(CommandTest, ArgumentsReachTheCommandWithNoShell) {
  StartCommandWorker({"printf", "<%s>", "{}", "x{}", "[a,b]", "", "--", "--help", "{}"});
  EXPECT_EQ(AwaitEnd(Submit("$HOME; *")).result, "<$HOME; *><x{}><[a,b]><><--><--help><$HOME; *>");
}

TEST_F(CommandTest, PayloadAsAnArgumentLeavesStandardInputEmpty) {
  StartWorker("wc -c");
  EXPECT_EQ(AwaitEnd(Submit("abc")).result, "0\n");
}

TEST_F(CommandTest, PayloadThatCannotBeAnArgumentFailsForGood) {
  StartWorker("echo ${#1}");
  const TaskInfo nul = AwaitEnd(Submit(std::string("a\0b", 3)));
  EXPECT_EQ(Story(nul), "failed/permanent_error: failed");
  EXPECT_THAT(nul.error, HasSubstr("NUL"));
  const TaskInfo too_long = AwaitEnd(Submit(std::string(131072, 'x')));
  EXPECT_EQ(Story(too_long), "failed/permanent_error: failed");
  EXPECT_THAT(too_long.error, HasSubstr("131072 bytes is over the limit of 131071"));
  EXPECT_EQ(AwaitEnd(Submit(std::string(131071, 'x'))).result, "131071\n");
}

TEST_F(CommandTest, NeedNotReadItsInput) {
  StartCommandWorker({"echo", "unread"});
  EXPECT_EQ(AwaitEnd(Submit(std::string(kMaxPayloadBytes, 'x'))).result, "unread\n");
}

TEST_F(CommandTest, MayFillBothOutputsWhileItReads) {
  StartCommandWorker({"tee", "/dev/stderr"});
  const std::string payload(kMaxPayloadBytes, 'x');
  EXPECT_TRUE(AwaitEnd(Submit(payload)).result == payload);
}

TEST_F(CommandTest, VariablesNameTheTaskAndHideInheritedOnes) {
  Start({"tenure-worker", "--queue", "other", "--queue", "q", "--", "env"},
        {.environment = {"TENURE_ATTEMPT=stale", "KEPT=yes"}});
  const TaskInfo task = AwaitEnd(Submit(""));
  EXPECT_THAT(Lines(task.result),
              ::testing::IsSupersetOf(Words{"TENURE_TASK_ID=" + task.id, "TENURE_ATTEMPT=1",
                                            "TENURE_QUEUE=q", "KEPT=yes"}));
  EXPECT_THAT(task.result, Not(HasSubstr("=stale")));
}

TEST_F(CommandTest, StartsWithItsOwnGroupDefaultSignalsAndNoStrayFiles) {
  const std::string inspect = R"(
    ls /proc/$$/fd
    [ $(cut -d' ' -f5 /proc/$$/stat) = $$ ] && echo leader
    exec grep -E '^Sig(Blk|Ign)' /proc/self/status)";
  const std::string careless_parent = R"(trap '' HUP CHLD; exec "$@" 7< /dev/null 0<&-)";
  Start({"bash", "-c", careless_parent, "bash", "tenure-worker", "--queue", "q", "--", "sh", "-c",
         inspect});
  // Signals 32 and 33 are glibc's own, and no program may set them.
  EXPECT_THAT(Lines(AwaitEnd(Submit("")).result),
              ElementsAre("0", "1", "2", "3", "leader", "SigBlk:\t0000000000000000",
                          ::testing::MatchesRegex("SigIgn:\t0{7}[01][08]0{7}")));
}

TEST_F(CommandTest, ExitStatusChoosesBetweenRetryAndFailingForGood) {
  StartWorker(R"(echo ignored; echo "because $1" >&2; exit "$1")");
  const TaskOptions twice = {.retry = {.max_attempts = 2, .initial_wait = 1ms}};
  const TaskInfo retried = AwaitEnd(Submit("3", twice));
  EXPECT_EQ(Story(retried), "failed/error: failed failed");
  EXPECT_EQ(retried.error, "exit status 3\nbecause 3");
  EXPECT_EQ(Story(AwaitEnd(Submit("65", twice))), "failed/permanent_error: failed");
}

TEST_F(CommandTest, CancelSendsSigtermToTheGroupAndLetsItCleanUp) {
  // The outer shell dies at once, and the inner one takes a moment.
  StartWorker(R"((trap 'sleep 0.2; echo yes > cleaned; exit' TERM; echo > ready; await never); :)",
              {"--kill-after", "1h"});
  const std::string id = Submit("a");
  AwaitFile("ready");
  Must(client_.Cancel(id));
  EXPECT_EQ(AwaitFile("cleaned"), "yes");
  AwaitStory(id, "cancelled/cancel_requested: stopped");
}

TEST_F(CommandTest, OneThatIgnoresSigtermIsKilledAndItsSlotFreed) {
  StartWorker(R"([ "$1" = next ] || { trap '' TERM; echo $$ > pid; await never; })",
              {"--kill-after", "500ms"});
  const std::string id = Submit("stubborn");
  AwaitFile("pid");
  const auto start = std::chrono::steady_clock::now();
  Must(client_.Cancel(id));
  AwaitDeath("pid");
  EXPECT_GE(std::chrono::steady_clock::now() - start, 500ms);
  EXPECT_TRUE(AwaitEnd(Submit("next")).succeeded());
}

TEST_F(CommandTest, EverySlotReturnsWhenAllOfThemIgnoreACancel) {
  StartWorker(R"(trap '' TERM; echo $$ > "$1.pid"; await never)",
              {"--slots", "3", "--kill-after", "100ms"});
  for (const Words& round : {Words{"a", "b", "c"}, Words{"d", "e", "f"}}) {
    for (const std::string& name : round) Submit(name);
    for (const std::string& name : round) AwaitFile(name + ".pid");
    EXPECT_THAT(Shell("tenure cancel --queue q"), Prints("3 tasks cancelled\n"));
    for (const std::string& name : round) AwaitDeath(name + ".pid");
  }
  AwaitPrints("tenure workers --json | jq -c '[.slots, .leases]'", "[3,0]\n");
}

TEST_F(CommandTest, BackgroundProcessesEndWithTheTask) {
  StartWorker("sleep 1000 & echo $! > pid; echo done");
  EXPECT_EQ(AwaitEnd(Submit("a")).result, "done\n");
  AwaitDeath("pid");
}

TEST_F(CommandTest, ProcessThatLeftTheGroupDoesNotHoldUpTheTask) {
  // It keeps standard output open until the folder is removed.
  StartWorker(R"(setsid sh -c 'echo > left; while [ -e left ]; do sleep 0.05; done' &
                 await left; echo done)");
  EXPECT_EQ(AwaitEnd(Submit("a")).result, "done\n");
}

TEST_F(CommandTest, NoProcessOutlivesAKilledWorker) {
  const Process& worker =
      StartWorker(R"(trap '' TERM; sleep 1000 & echo $! > "$1.inner"; echo $$ > "$1.outer"; wait)",
                  {"--slots", "2"});
  Submit("a");
  Submit("b");
  AwaitFile("a.outer");
  AwaitFile("b.outer");
  worker.Signal(SIGKILL);
  for (const char* file : {"a.outer", "a.inner", "b.outer", "b.inner"}) {
    EXPECT_NO_THROW(AwaitDeath(file));
  }
}

TEST_F(CommandTest, SigtermLetsRunningCommandsFinishAndTakesNoMore) {
  const Process& worker = StartWorker("await go", {"--drain", "forever"});
  const std::string running = Submit("a");
  const std::string queued = Submit("b");
  AwaitRuns(1);
  worker.Signal(SIGTERM);
  worker.WaitForLine("stopping");
  Release("go");

  EXPECT_EQ(worker.Wait(), 0);
  EXPECT_EQ(Story(Lookup(running)), "succeeded: succeeded");
  EXPECT_EQ(Story(Lookup(queued)), "ready");
}

TEST_F(CommandTest, SecondSignalStopsCommandsAndTheirPartialOutputIsNoResult) {
  const Process& worker =
      StartWorker("trap 'exit 0' TERM; echo part; echo > ready; await never", {"--drain", "1h"});
  const std::string id = Submit("a");
  AwaitFile("ready");
  worker.Signal(SIGTERM);
  worker.Signal(SIGINT);

  EXPECT_EQ(worker.Wait(), 0);
  EXPECT_EQ(Story(Lookup(id)), "ready: interrupted");
}

TEST_F(CommandTest, BadUsageIsRefusedAtTheStart) {
  EXPECT_THAT(Shell("tenure-worker --queue q -- no-such-program"), Fails(2, "not found on PATH"));
  EXPECT_THAT(Shell("touch plain; tenure-worker --queue q -- ./plain"),
              Fails(2, "not an executable"));
  EXPECT_THAT(Shell("tenure-worker --queue q"), Fails(2, "no command"));
  EXPECT_THAT(Shell("tenure-worker -- cat"), Fails(2, "--queue"));
  EXPECT_THAT(Shell("tenure-worker --queue 'a b' -- cat"), Fails(2, "queue name"));
  EXPECT_THAT(Shell("tenure-worker --queue q --slots 0 -- cat"), Fails(2, "--slots"));
  EXPECT_THAT(Shell("tenure-worker --queue q --lease 10 -- cat"), Fails(2, "not a duration"));
  EXPECT_THAT(Shell("tenure-worker --queue q --lease 1ms -- cat"), Fails(2, "lease period"));
  EXPECT_THAT(Shell("ulimit -n 100; tenure-worker --queue q --slots 50 -- cat"),
              Fails(2, "ulimit -n"));
}

}  // namespace
}  // namespace tenure::e2e
