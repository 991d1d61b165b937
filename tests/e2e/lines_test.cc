// `tenure map` and `tenure submit --lines`.
#include <csignal>

#include "tests/e2e/fixture.h"

namespace tenure::e2e {
namespace {

using LinesTest = EndToEnd;

TEST_F(LinesTest, MapPrintsInInputOrderWhateverOrderTasksEndIn) {
  StartWorker(R"([ "$1" != 1 ] || await go; echo "$1")", {"--slots", "4"});
  const std::string numbers = Shell("seq 100").out;
  const Process& map = Start({"tenure", "map", "q"}, {.input = numbers});
  AwaitRuns(100);
  EXPECT_EQ(map.out(), "");
  Release("go");

  EXPECT_EQ(map.Wait(), 0);
  EXPECT_EQ(map.out(), numbers);
  EXPECT_EQ(map.err(), "");
}

TEST_F(LinesTest, BothAnswerWhileInputIsSlow) {
  StartCommandWorker({"cat"});
  Process& map = Start({"tenure", "map", "q"}, {.piped_input = true});
  Process& submit = Start({"tenure", "submit", "q", "--lines", "--json"}, {.piped_input = true});
  // The CRLF is split between two reads.
  for (const Process* process : {&map, &submit}) process->Write("first\r");
  map.WaitForLine("first");
  submit.WaitForLine(R"("line":1)");
  for (Process* process : {&map, &submit}) {
    process->Write("\nsecond");
    process->CloseInput();
    EXPECT_EQ(process->Wait(), 0);
  }
  EXPECT_EQ(map.out(), "first\nsecond\n");
  EXPECT_THAT(Lines(submit.out()), ElementsAre(HasSubstr(R"("line":1)"), HasSubstr(R"("line":2)")));
}

TEST_F(LinesTest, MapEndsEachResultWithANewlineUnlessRaw) {
  StartWorker(R"(printf "${1#.}")");
  EXPECT_THAT(Shell("tenure map q", ".a\n.\n.b\\n\n"), Prints("a\nb\n"));
  EXPECT_THAT(Shell("tenure map q --raw", ".a\n.\n.b\\n\n"), Prints("ab\n"));
}

TEST_F(LinesTest, MapGoesOnPastFailuresAndNamesTheirLines) {
  StartWorker(R"([ "$1" != bad ] || { echo no good >&2; exit 65; }; echo "$1")");
  const std::string input = "a\n\nbad\nb\nbad\n";
  const Finished map = Shell("tenure map q", input);
  EXPECT_EQ(map.out, "a\nb\n");
  EXPECT_THAT(map, AllOf(Fails(1, "line 3: "), Fails(1, "line 5: "), Fails(1, "no good"),
                         Fails(1, "2 of 4 lines failed")));
  EXPECT_THAT(Lines(Shell("tenure map q --json | jq -c '[.line, .state, .result]'", input).out),
              ElementsAre(R"([1,"succeeded","a\n"])", R"([3,"failed",null])",
                          R"([4,"succeeded","b\n"])", R"([5,"failed",null])"));
}

TEST_F(LinesTest, MapBoundsWhatIsInFlightAndCtrlCCancelsIt) {
  const Process& worker = StartWorker(
      R"([ "$1" = last ] || { echo $TENURE_TASK_ID > id; await never; })", {"--slots", "2"});
  const Process& map = Start({"bash", "-c", "exec tenure map q --in-flight 50 < <(yes)"});
  AwaitRuns(2);
  const std::string id = AwaitFile("id");
  map.Signal(SIGINT);

  EXPECT_EQ(map.Wait(), 1);
  EXPECT_THAT(map.err(), HasSubstr("cancelled 50 tasks"));
  EXPECT_EQ(Lookup(id).reason, EndReason::kCancelRequested);
  // Any task that was left would block a slot for good, and the worker's drain.
  EXPECT_TRUE(AwaitEnd(Submit("last")).succeeded());
  worker.Signal(SIGTERM);
  EXPECT_EQ(worker.Wait(20s), 0);
}

TEST_F(LinesTest, MapCancelsItsTasksWhenItsReaderGoes) {
  StartWorker(R"sh(case $1 in
    1) echo one ;;
    2) await closed; await id; echo two ;;
    3) echo $TENURE_TASK_ID > id; await never ;;
  esac)sh",
              {"--slots", "3"});
  const Finished map = Shell("seq 3 | tenure map q | { head -n1; exec <&-; touch closed; }");
  EXPECT_THAT(map, Fails(6, "Broken pipe"));
  EXPECT_EQ(map.out, "one\n");
  EXPECT_EQ(Lookup(AwaitFile("id")).state, TaskState::kCancelled);
}

TEST_F(LinesTest, MapRidesOutARestartOfTheBroker) {
  StartWorker(R"([ "$1" != 5 ] || await go; echo "$1")");
  const std::string numbers = Shell("seq 20").out;
  const Process& map = Start({"tenure", "map", "q", "--in-flight", "4"}, {.input = numbers});
  AwaitRuns(5);
  broker_.Start();
  Release("go");

  EXPECT_EQ(map.Wait(), 0);
  EXPECT_EQ(map.out(), numbers);
  EXPECT_EQ(Runs(), Lines(numbers));
}

TEST_F(LinesTest, MapShowsRateAndTimeLeftOnATerminal) {
  StartWorker(R"([ "$1" != 4 ] || await go; echo "$1")");
  const Process& terminal = Start(
      {"script", "--quiet", "--return", "--command", "seq 4 | tenure map q > results", "/dev/null"},
      {.piped_input = true});
  const auto bar = ::testing::ContainsRegex(R"(\[#+-+\] 3/4  [0-9.]+/s  [0-9ms]+ left)");
  WaitUntil("the bar shows", [&] { return ::testing::Value(terminal.out(), bar); });
  Release("go");

  EXPECT_EQ(terminal.Wait(), 0);
  EXPECT_THAT(terminal.out(), ::testing::EndsWith("\r\x1b[K"));
  EXPECT_EQ(folder_.Read("results"), "1\n2\n3\n4\n");
}

TEST_F(LinesTest, IdempotencyKeyReusesTheTasksOfUnchangedLines) {
  StartWorker(R"(echo "$1")");
  EXPECT_THAT(Shell("tenure map q --idempotency-key k", "a\na\nb\n"), Prints("a\na\nb\n"));
  EXPECT_THAT(Shell("tenure map q --idempotency-key k", "a\n\na\nc\n"), Prints("a\na\nc\n"));
  EXPECT_THAT(Runs(), ElementsAre("a", "a", "b", "c"));
}

TEST_F(LinesTest, SubmitPrintsAnIdForEachLineInOrder) {
  const Finished submit = Shell("seq 100000 | tenure submit q --lines");
  ASSERT_EQ(submit.status, 0) << submit.err;
  const Words ids = Lines(submit.out);
  ASSERT_EQ(ids.size(), 100'000);
  for (size_t i = 0; i < ids.size(); i += 997) {
    EXPECT_EQ(Must(client_.Lookup(ids[i], {.include_payload = true})).payload,
              std::to_string(i + 1));
  }
}

TEST_F(LinesTest, BothKeepTheirOrderBehindACap) {
  StartWorker(R"(echo "$1")");
  Output("tenure queue set q --cap 2");
  const std::string numbers = Shell("seq 20").out;
  EXPECT_THAT(Shell("tenure map q", numbers), Prints(numbers));
  EXPECT_THAT(Shell("tenure submit q --lines | xargs -n1 tenure result --wait 1m", numbers),
              Prints(numbers));
  EXPECT_EQ(Runs(), Lines(numbers + numbers));
}

TEST_F(LinesTest, BothOutlastACapThatLetsNothingInForLongerThanASubmitMayWait) {
  StartWorker(R"(echo "$1")");
  Output("tenure queue set q --cap 1; tenure submit q blocker --delay 4s");
  const harness::ProcessOptions lines = {.input = "a\nb\nc\n"};
  const Process& map = Start({"tenure", "map", "q", "--give-up-after", "2s"}, lines);
  const Process& grouped =
      Start({"tenure", "map", "q", "--group", "g", "--give-up-after", "2s"}, lines);
  const Process& submit =
      Start({"tenure", "submit", "q", "--lines", "--give-up-after", "2s"}, lines);

  for (const Process* process : {&map, &grouped, &submit}) EXPECT_EQ(process->Wait(), 0);
  EXPECT_EQ(map.out(), lines.input);
  EXPECT_EQ(grouped.out(), lines.input);
  EXPECT_EQ(Lines(submit.out()).size(), 3);
  EXPECT_EQ(ListAll().size(), 10);
}

TEST_F(LinesTest, MapSendsNoMoreThanTheCapSoCtrlCCancelsAtOnce) {
  Output("tenure queue set q --cap 2");
  const Process& map = Start({"tenure", "map", "q"}, {.input = Shell("seq 20").out});
  AwaitPrints("tenure queue show q --json | jq .ready", "2\n");
  map.Signal(SIGINT);
  EXPECT_EQ(map.Wait(), 1);
  EXPECT_EQ(Output("tenure queue show q --json | jq -c '[.ready, .cancelled]'"), "[0,2]");
}

TEST_F(LinesTest, CtrlCCancelsTheTasksOfMapThatWaitForRoomOnceTheyHaveIt) {
  Output("tenure queue set q --cap 2");
  const std::string foreign = Submit("foreign");
  const Process& map = Start({"tenure", "map", "q"}, {.input = Shell("seq 20").out});
  AwaitPrints("tenure queue show q --json | jq .ready", "2\n");
  map.Signal(SIGINT);
  map.WaitForLine("as they get in");
  Must(client_.Cancel(foreign));
  EXPECT_EQ(map.Wait(), 1);
  EXPECT_EQ(Output("tenure queue show q --json | jq -c '[.ready, .cancelled]'"), "[0,3]");
}

TEST_F(LinesTest, HoweverLinesWereSavedTheyAreTheSame) {
  StartWorker(R"(echo "<$1>")");
  for (const char* input : {"a\n é \n", "a\r\n é \r\n", "a\r é \r", "a\n é ", "\n\na\n \t\n é \n\n",
                            "\uFEFFa\r\n\uFEFF é "}) {
    EXPECT_THAT(Shell("tenure map q", input), Prints("<a>\n< é >\n"));
    EXPECT_THAT(Shell("tenure submit q --lines | xargs -n1 tenure result --wait 1m", input),
                Prints("<a>\n< é >\n"));
  }
  EXPECT_THAT(Shell("tenure map q", ""), Prints(""));
}

TEST_F(LinesTest, Utf16IsRefusedWithTheRemedy) {
  StartWorker("true");
  for (const char* encoding : {"UTF-16", "UTF-16LE", "UTF-16BE"}) {
    for (const char* command : {" | tenure map q", " | tenure submit q --lines"}) {
      EXPECT_THAT(Shell(std::string("iconv -t ") + encoding + command, "a\nb\n"),
                  AllOf(Fails(2, "line 1: "), Fails(2, "save it as UTF-8")));
    }
  }
  AwaitEnd(Submit("last"));
  EXPECT_THAT(Runs(), ElementsAre("last"));
}

}  // namespace
}  // namespace tenure::e2e
