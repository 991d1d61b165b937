// `tenure map --group`, which a later run can take up again.
#include <csignal>

#include "tests/e2e/fixture.h"

namespace tenure::e2e {
namespace {

using MapGroupTest = EndToEnd;

TEST_F(MapGroupTest, GoesOnAfterCtrlCAndAfterSigkillAndRunsEachLineOnce) {
  StartWorker(R"(case $1 in 5 | 15) await "$1" ;; esac; echo "$1")");
  const harness::ProcessOptions numbers = {.input = Shell("seq 30").out};
  const Words command = {"tenure", "map", "q", "--group", "g", "--in-flight", "4"};

  const Process& first = Start(command, numbers);
  AwaitRuns(5);
  first.Signal(SIGINT);
  EXPECT_EQ(first.Wait(), 1);
  EXPECT_THAT(first.err(), HasSubstr("detached"));
  Release("5");

  const Process& second = Start(command, numbers);
  AwaitRuns(15);
  second.Signal(SIGKILL);
  broker_.Start();
  Release("15");

  EXPECT_THAT(Run(command, numbers.input), Prints(numbers.input));
  EXPECT_EQ(Output("tenure group show g --json | jq -c '[.state, .total]'"), R"(["complete",30])");
  EXPECT_THAT(Run(command, numbers.input), Prints(numbers.input));
  EXPECT_EQ(Runs(), Lines(numbers.input));
}

TEST_F(MapGroupTest, SealsAtTheEndOfInputWhileItsTasksAreUnfinished) {
  const Process& map = Start({"tenure", "map", "q", "--group", "g"}, {.input = "a\na\nb\n"});
  AwaitPrints("tenure group show g --json | jq -r .state", "sealed\n");
  map.Signal(SIGKILL);
  StartCommandWorker({"cat"});
  EXPECT_THAT(Shell("tenure map q --group g", "a\r\n\r\na\r\nb"), Prints("a\na\nb\n"));
}

TEST_F(MapGroupTest, CtrlCDetachesAtOnceBehindACap) {
  Output("tenure queue set q --cap 2; tenure submit q foreign");
  const std::string numbers = Shell("seq 20").out;
  const Process& map = Start({"tenure", "map", "q", "--group", "g"}, {.input = numbers});
  AwaitPrints("tenure queue show q --json | jq .ready", "2\n");
  map.Signal(SIGINT);
  EXPECT_EQ(map.Wait(), 1);

  StartWorker(R"(echo "$1")");
  EXPECT_THAT(Shell("tenure map q --group g", numbers), Prints(numbers));
  EXPECT_EQ(Runs().size(), 21);
}

TEST_F(MapGroupTest, AttachesToMoreMembersThanAPageHolds) {
  StartCommandWorker({"cat"}, {"--slots", "2"});
  const std::string numbers = Shell("seq 1100").out;
  for (int run = 0; run < 2; ++run) {
    EXPECT_THAT(Shell("tenure map q --group g", numbers), Prints(numbers));
  }
  EXPECT_EQ(ListAll().size(), 1100);
}

TEST_F(MapGroupTest, ChangedInputIsAnErrorAndNeverAWrongResult) {
  StartCommandWorker({"cat"});
  const std::string input = "a\nb\nc\n";
  ASSERT_THAT(Shell("tenure map q --group g", input), Prints(input));
  for (const char* changed : {"a\nx\nc\n", "b\na\nc\n", "a\nb\n", "a\nb\nc\nd\n", ""}) {
    const Finished map = Shell("tenure map q --group g", changed);
    EXPECT_THAT(map, Fails(2, "the input has changed"));
    EXPECT_THAT(changed, ::testing::StartsWith(map.out));
  }
  EXPECT_THAT(Shell("tenure map other --group g", input), Fails(2, "over queue q"));
  EXPECT_THAT(Shell("tenure map q --group g --idempotency-key k"), Fails(2, "--idempotency-key"));
  EXPECT_EQ(ListAll().size(), 3);
}

TEST_F(MapGroupTest, ShortenedInputLeavesTheGroupOpen) {
  StartCommandWorker({"cat"});
  const Process& map = Start({"tenure", "map", "q", "--group", "g"}, {.piped_input = true});
  map.Write("one\ntwo\n");
  map.WaitForLine("two");
  map.Signal(SIGKILL);

  EXPECT_THAT(Shell("tenure map q --group g", "one\n"), Fails(2, "past the end"));
  EXPECT_THAT(Shell("tenure map q --group g", "one\ntwo\nthree\n"), Prints("one\ntwo\nthree\n"));
}

TEST_F(MapGroupTest, PrintsTheResultOfAFailedLineOnceItIsRedriven) {
  StartWorker(R"([ "$1" = a ] || [ -e mended ] || exit 65; echo "$1")");
  EXPECT_THAT(Shell("tenure map q --group g", "a\nb\n"), Fails(1, "line 2: "));
  Release("mended");
  Output("tenure redrive --group g");
  EXPECT_THAT(Shell("tenure map q --group g", "a\nb\n"), Prints("a\nb\n"));
}

}  // namespace
}  // namespace tenure::e2e
