// Inputs, and what else tenure-worker hands a command besides its payload.
#include <csignal>
#include <filesystem>

#include "tests/e2e/fixture.h"

namespace tenure::e2e {
namespace {

using FanInTest = EndToEnd;

TEST_F(FanInTest, DependentEndsAndNamesAnInputThatFailsOrIsCancelledOrPurged) {
  StartWorker(R"([ "$1" != bad ] || { await go; exit 65; })");
  const std::string good = AwaitEnd(Submit("good")).id;
  const std::string purged_result = AwaitEnd(Submit("good")).id;
  const std::string failed = Submit("bad");
  const std::string cancelled = Submit("later", {.delay = 1h});
  const std::string purged = Submit("later", {.delay = 1h});
  const std::string last = Submit("last");
  const Words inputs = {failed, cancelled, purged, purged_result};
  Words dependents;
  for (const std::string& input : inputs) {
    dependents.push_back(Submit("dependent", {.after = {good, input, last}}));
  }
  Output("tenure cancel " + cancelled + "; tenure purge " + purged + " " + purged_result);
  Release("go");

  for (size_t i = 0; i < inputs.size(); ++i) {
    const TaskInfo dependent = AwaitEnd(dependents[i]);
    EXPECT_EQ(Story(dependent), "failed/dependency_failed") << i;
    EXPECT_THAT(Output("tenure status " + dependent.id),
                ::testing::ContainsRegex("error .*" + inputs[i]));
  }
}

TEST_F(FanInTest, CommandFindsItsInputsInOrder) {
  StartWorker(R"([ "$1" = all ] && cat "$TENURE_INPUTS"/* || echo "$1")");
  EXPECT_THAT(Shell("tenure run q all $(seq 12 | tenure submit q --lines | sed 's/^/--after /')"),
              Prints(Shell("seq 12").out));
}

TEST_F(FanInTest, CommandThatRunsRegardlessFindsEachError) {
  StartWorker(R"(case $1 in bad) exit 65 ;; all) cd "$TENURE_INPUTS"; ls; cat 2.error ;; esac)");
  const std::string id =
      Submit("all", {.after = {Submit("good"), Submit("bad")}, .run_regardless = true});
  EXPECT_THAT(Lines(AwaitEnd(id).result), ElementsAre("1", "2.error", HasSubstr("exit status 65")));
}

using CommandContextTest = EndToEnd;

TEST_F(CommandContextTest, OnlyASuccessChangesTheMailboxState) {
  StartWorker(R"(printf "$1" >> "$TENURE_STATE"; [ "$1" != x ] || exit 65)", {"--slots", "4"});
  EXPECT_THAT(Shell("tenure map q --mailbox m", "a\nx\nb\nc\n"), Fails(1, "1 of 4"));
  EXPECT_EQ(Output("tenure mailbox show m --json"),
            R"({"key":"m","length":0,"head":null,"state":"abc"})");
}

TEST_F(CommandContextTest, StateThatIsTooLargeOrMissingFailsTheAttempt) {
  StartWorker(R"([ "$1" = big ] && truncate -s 2M "$TENURE_STATE" || rm "$TENURE_STATE")");
  EXPECT_THAT(Shell("tenure run q big --mailbox m"), Fails(1, "state of 2097152 bytes is over"));
  EXPECT_THAT(Shell("tenure run q gone --mailbox m --attempts 1"), Fails(1, "$TENURE_STATE"));
}

TEST_F(CommandContextTest, FolderIsPrivateMadeOnlyIfNeededAndGoneEvenAfterSigkill) {
  const std::string temporary = folder_.Path("temporary");
  std::filesystem::create_directory(temporary);
  const Process& worker = Start({"tenure-worker", "--queue", "q", "--", "sh"},
                                {.environment = {"TMPDIR=" + temporary}});
  EXPECT_EQ(AwaitEnd(Submit("ls $TMPDIR")).result, "");
  EXPECT_EQ(AwaitEnd(Submit("stat -c %a $TMPDIR/*", {.mailbox = "m"})).result, "700\n");
  EXPECT_TRUE(std::filesystem::is_empty(temporary));

  Submit("echo > started; sleep 600", {.mailbox = "m"});
  AwaitFile("started");
  worker.Signal(SIGKILL);
  WaitUntil("the folder is removed", [&] { return std::filesystem::is_empty(temporary); });
}

TEST_F(CommandContextTest, HeadersGroupAndMailboxAreVariables) {
  StartWorker("echo $TENURE_HEADER_TRACE_ID $TENURE_GROUP $TENURE_MAILBOX");
  Output("tenure group create g");
  EXPECT_THAT(Shell("tenure run q a --header trace-id=7 --group g --mailbox m"), Prints("7 g m\n"));
}

TEST_F(CommandContextTest, ProgressLinesMayComeInPiecesAndNeedNoNumbers) {
  StartWorker(R"(exec >&$TENURE_PROGRESS_FD
                 printf 3/; printf '10  half way\r\n'; await words
                 echo 2nd pass; await count
                 echo 4; await never)");
  const std::string show = "tenure status --json " + Submit("a") + " | jq -c '[.progress[]]'";
  AwaitPrints(show, "[3,10,\"half way\"]\n");
  Release("words");
  AwaitPrints(show, "[3,10,\"2nd pass\"]\n");
  Release("count");
  AwaitPrints(show, "[4,null,null]\n");
}

}  // namespace
}  // namespace tenure::e2e
