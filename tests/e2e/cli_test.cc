// The commands of `tenure` that act on one task.
#include <csignal>
#include <thread>

#include "tests/e2e/fixture.h"

namespace tenure::e2e {
namespace {

using CliTest = EndToEnd;

TEST_F(CliTest, EveryByteOfAPayloadAndItsResultPassesUnchanged) {
  StartCommandWorker({"cat"});
  std::string bytes = "\xef\xbb\xbf\r\n";
  for (int byte = 0; byte < 256; ++byte) bytes += static_cast<char>(byte);
  EXPECT_THAT(Shell("id=$(tenure submit q -) && tenure result $id --wait forever", bytes),
              Prints(bytes));
  EXPECT_THAT(Shell("tenure run q -", bytes), Prints(bytes));
}

TEST_F(CliTest, PayloadArgumentIsTakenAsItIs) {
  StartCommandWorker({"cat"});
  for (const char* payload : {"", "{}", "[1,2]", "status", " a=b ", "-5"}) {
    EXPECT_THAT(Run({"tenure", "run", "q", payload}), Prints(payload));
    EXPECT_EQ(AwaitEnd(Lines(Run({"tenure", "submit", "q", payload}).out).at(0)).result, payload);
  }
  EXPECT_THAT(Shell("tenure run q -- --json"), Prints("--json"));
}

TEST_F(CliTest, TaskOptionsReachTheBroker) {
  const Finished status = Shell(R"(
    id=$(tenure submit q --header a=1=2 --header 'b=[x,y]' p --priority -3 --delay 1d \
      --timeout 1.5s --deadline 7d --start-within 90s --attempts 7 --lost-leases 2 \
      --backoff 250ms --backoff-kind linear --backoff-max 1m --idempotency-key k)
    tenure status $id --json | jq -c '.state, .options, .headers')");
  EXPECT_THAT(
      Lines(status.out),
      ElementsAre(R"("waiting")",
                  R"({"priority":-3,"delay":"24h","timeout":"1.5s","deadline":"168h",)"
                  R"("start_within":"1m30s","attempts":7,"lost_leases":2,"backoff":"250ms",)"
                  R"("backoff_max":"1m","backoff_kind":"linear","idempotency_key":"k"})",
                  R"({"a":"1=2","b":"[x,y]"})"));
  EXPECT_THAT(Shell("tenure --json status $(tenure submit q p --at-most-once) | jq -c .options"),
              Prints("{\"at_most_once\":true}\n"));
}

TEST_F(CliTest, SubmitSaysWhetherItCreatedTheTask) {
  EXPECT_THAT(Shell("for i in 1 2; do tenure submit q a --idempotency-key k --json; done |"
                    "jq -sc '[.[0].id == .[1].id, .[].created]'"),
              Prints("[true,true,false]\n"));
}

TEST_F(CliTest, ExitStatusTellsHowTheTaskStands) {
  const std::string id = Submit("a");
  EXPECT_THAT(Shell("tenure result " + id), Fails(3, "not finished"));
  EXPECT_THAT(Shell("tenure result --wait 50ms " + id), Fails(3, "not finished"));
  EXPECT_THAT(Shell("tenure cancel " + id), Prints("cancelled\n"));
  EXPECT_THAT(Shell("tenure result " + id), Fails(1, "cancel"));
  EXPECT_EQ(Shell("tenure status " + id).status, 0);

  StartWorker("echo partial; echo broken >&2; exit 65");
  const Finished failed = Shell("tenure run q a");
  EXPECT_THAT(failed, Fails(1, "broken"));
  EXPECT_EQ(failed.out, "");
}

TEST_F(CliTest, CancelLeavesAnEndedTaskAsItIs) {
  StartWorker("true");
  const Finished cancel = Shell("tenure cancel " + AwaitEnd(Submit("a")).id);
  EXPECT_THAT(cancel, AllOf(Prints("succeeded\n"), Fails(0, "ended already")));
}

TEST_F(CliTest, StatusShowsEachAttempt) {
  StartWorker("[ $TENURE_ATTEMPT = 2 ] || { echo oops >&2; exit 1; }", {"--name", "ada"});
  const std::string id = Submit("a", {.retry = {.initial_wait = 1ms}});

  EXPECT_THAT(Shell("tenure status --wait 1m " + id).out,
              ::testing::ContainsRegex("state +succeeded\n.*\n1 +failed .* ada.* exit status 1\n"
                                       " +oops\n2 +succeeded "));
  EXPECT_THAT(Shell("tenure status --json " + id +
                    " | jq -c '[.id, .queue, .state, .reason, (.attempts[] | .outcome, .error)]'"),
              Prints("[\"" + id +
                     R"(","q","succeeded",null,"failed","exit status 1\noops","succeeded",null])"
                     "\n"));
}

TEST_F(CliTest, JsonCarriesAResultAsTextOrElseAsBase64) {
  StartCommandWorker({"cat"});
  const std::string script = "tenure run q - --json | jq -c '[.result, .result_base64]'";
  EXPECT_THAT(Shell(script, "café"), Prints("[\"café\",null]\n"));
  EXPECT_THAT(Shell(script, "\xff"), Prints("[null,\"/w==\"]\n"));
}

TEST_F(CliTest, UsersTextCannotControlTheTerminal) {
  StartWorker(R"(printf 'é\033[2J\r\302\233' >&2; exit 65)");
  const std::string id = AwaitEnd(Submit("a", {.headers = {{"h", "\x1b]0;title\a"}}})).id;

  EXPECT_THAT(Shell("tenure result " + id), Fails(1, R"(é\x1b[2J\x0d\u009b)"));
  EXPECT_THAT(Shell("tenure status " + id).out,
              AllOf(HasSubstr(R"(h=\x1b]0;title\x07)"), Not(HasSubstr("\x1b"))));
  EXPECT_THAT(Shell("tenure status --json " + id).out, HasSubstr(R"(\u001b[2J\r\u009b)"));
}

TEST_F(CliTest, CtrlCCancelsTheTaskOfRun) {
  StartWorker("echo $$ > pid; echo $TENURE_TASK_ID > id; await never");
  const Process& run = Start({"tenure", "run", "q", "a"});
  const std::string id = AwaitFile("id");
  run.Signal(SIGINT);

  EXPECT_EQ(run.Wait(), 1);
  EXPECT_EQ(Lookup(id).reason, EndReason::kCancelRequested);
  AwaitDeath("pid");
}

TEST_F(CliTest, UnknownOrMalformedIdIsNoSuchTask) {
  harness::Broker other;
  const std::string foreign = Must(Client(PatientClient(other.address())).Submit("q", "").Id());
  Submit("a");
  for (const std::string& id : {foreign, std::string("nonsense")}) {
    for (const char* command : {"result --wait 1h ", "status ", "cancel "}) {
      EXPECT_THAT(Shell("tenure " + (command + id)), Fails(4, id));
    }
  }
  EXPECT_THAT(Run({"tenure", "status", "\xff"}).status, ::testing::AnyOf(2, 4));
}

TEST_F(CliTest, BadUsageNamesTheCause) {
  EXPECT_THAT(Shell("tenure"), Fails(2, "submit"));
  EXPECT_THAT(Shell("tenure sumbit q a"), Fails(2, "sumbit"));
  EXPECT_THAT(Shell("tenure submit q"), Fails(2, "payload"));
  EXPECT_THAT(Shell("tenure submit q a --lines"), Fails(2, "--lines"));
  EXPECT_THAT(Shell("tenure submit 'a b' a"), Fails(2, "queue name"));
  EXPECT_THAT(Shell("tenure submit q a --timeout 30"), Fails(2, "\"30\" is not a duration"));
  EXPECT_THAT(Shell("tenure submit q a --delay forever"), Fails(2, "delay"));
  EXPECT_THAT(Shell("tenure submit q a --attempts 0"), Fails(2, "--attempts"));
  EXPECT_THAT(Shell("tenure submit q a --attempts 2 --at-most-once"), Fails(2, "at-most-once"));
  EXPECT_THAT(Shell("tenure submit q a --backoff-kind cubic"), Fails(2, "cubic"));
  EXPECT_THAT(Shell("tenure submit q a --header novalue"), Fails(2, "NAME=VALUE"));
  EXPECT_THAT(Shell("tenure submit q a --namespace 'a b'"), Fails(2, "namespace"));
  EXPECT_THAT(Shell("yes | tenure map 'a b'"), Fails(2, "queue name"));
}

TEST_F(CliTest, WithNoBrokerEveryCommandSoonNamesTheAddress) {
  const std::string id = Submit("a");
  EXPECT_THAT(Shell("tenure health --json"), Prints("{\"serving\":true}\n"));
  broker_.Kill();

  std::vector<const Process*> commands;
  for (const Words& command : std::vector<Words>{{"tenure", "health"},
                                                 {"tenure", "submit", "q", "a"},
                                                 {"tenure", "submit", "q", "--lines"},
                                                 {"tenure", "run", "q", "a"},
                                                 {"tenure", "map", "q"},
                                                 {"tenure", "result", id, "--wait", "1h"},
                                                 {"tenure", "status", id},
                                                 {"tenure", "cancel", id}}) {
    commands.push_back(&Start(command, {.input = "a\nb\n"}));
  }
  for (const Process* command : commands) {
    EXPECT_EQ(command->Wait(9s), 5);
    EXPECT_THAT(command->err(), HasSubstr(broker_.address()));
  }
}

TEST_F(CliTest, ClosedOrFullStreamsAreErrors) {
  StartWorker("echo result");
  EXPECT_THAT(Shell("tenure submit q unsent >&-"), Fails(6, "standard output"));
  EXPECT_THAT(Shell("tenure submit q - <&-"), Fails(6, "standard input"));
  EXPECT_THAT(Shell("tenure map q <&-"), Fails(6, "standard input"));
  EXPECT_THAT(Shell("tenure run q sent > /dev/full"), Fails(6, "No space left"));
  EXPECT_THAT(Runs(), ElementsAre("sent"));
}

TEST_F(CliTest, EveryHelpHasExamples) {
  // Follows each help's list of commands, and prints those whose help has an example of them.
  const Words commands = Lines(Output(R"sh(
    walk() {
      for word in $("$@" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]\+\).*/\1/p'); do
        "$@" $word --help | sed -n '/^Examples:/,$p' | grep "$* $word" > /dev/null
        echo "$* $word"
        walk "$@" $word
      done
    }
    walk tenure)sh"));
  EXPECT_THAT(commands,
              ::testing::IsSupersetOf({"tenure map", "tenure group wait", "tenure schedule next"}));
  EXPECT_THAT(Shell("tenure --help").out, HasSubstr("Examples:"));
  EXPECT_THAT(Shell("tenure-worker --help").out, HasSubstr("Examples:"));
}

TEST_F(CliTest, SignalThatComesTwiceAtOnceStillCancelsTheTaskOfRun) {
  const Process& run = Start({"tenure", "run", "q", "a"});
  AwaitPrints("tenure queue show q --json | jq .ready", "1\n");
  broker_.process().Signal(SIGSTOP);
  run.Signal(SIGTERM);
  std::this_thread::sleep_for(5ms);  // Or the two would merge.
  run.Signal(SIGTERM);
  broker_.process().Signal(SIGCONT);

  EXPECT_EQ(run.Wait(), 1);
  EXPECT_EQ(ListAll().at(0).reason, EndReason::kCancelRequested);
}

TEST_F(CliTest, CancelGoesOnPastUnknownIds) {
  const std::string id = Submit("a");
  EXPECT_THAT(Shell("tenure cancel gone lost " + id), AllOf(Fails(4, "gone"), Fails(4, "lost")));
  EXPECT_EQ(Story(Lookup(id)), "cancelled/cancel_requested");
}

}  // namespace
}  // namespace tenure::e2e
