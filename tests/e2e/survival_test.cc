// Each feature keeps its state through SIGKILL of the broker, which Broker::Start sends.
#include <csignal>
#include <future>
#include <set>
#include <thread>

#include "tenure/worker.h"
#include "tests/e2e/fixture.h"

namespace tenure::e2e {
namespace {

using SurvivalTest = EndToEnd;

TEST_F(SurvivalTest, SettingsOfQueuesAndLimits) {
  Output(R"(tenure limit set host --concurrency 2 --rate 5/s --burst 3
            tenure limit set host:a --concurrency 7
            tenure limit set gone && tenure limit delete gone
            tenure queue set q --concurrency 4 --rate 9/m --cap 2 --cap-per-key 1
            tenure queue set q --timeout 7s --limit host:a)");
  const std::string show = "tenure queue list --json; tenure limit list --json";
  const std::string before = Output(show);
  broker_.Start();

  EXPECT_EQ(Output(show), before);
  EXPECT_EQ(Lookup(Submit("a")).options.timeout, 7s);
}

TEST_F(SurvivalTest, CapsCountTheTasksThatWereThere) {
  Output("tenure queue set q --cap 2 --cap-per-key 1; tenure submit q a --fairness ada");
  broker_.Start();
  ClientOptions options = PatientClient(broker_.address());
  options.wait_for_room = 0s;
  const Client impatient(options);
  EXPECT_TRUE(
      absl::IsResourceExhausted(impatient.Submit("q", "b", {.fairness_key = "ada"}).Id().status()));
  Submit("c");
  EXPECT_TRUE(absl::IsResourceExhausted(impatient.Submit("q", "d").Id().status()));
}

TEST_F(SurvivalTest, PausesOfAQueueAndOfAKey) {
  Output("tenure limit set host; tenure limit pause host:a; tenure queue pause paused");
  const std::string by_queue = Output("tenure submit paused queue");
  const std::string by_key = Output("tenure submit q key --limit host:a");
  broker_.Start();
  StartWorker("true", {"--queue", "paused"});
  for (int i = 0; i < 2; ++i) Output("tenure run q free --limit host:b");
  EXPECT_THAT(Runs(), ElementsAre("free", "free"));

  Output("tenure queue resume paused; tenure limit resume host:a");
  EXPECT_TRUE(AwaitEnd(by_queue).succeeded());
  EXPECT_TRUE(AwaitEnd(by_key).succeeded());
}

TEST_F(SurvivalTest, GroupsWithTheirCountsOrderAndCancels) {
  StartWorker(R"([ "$1" != bad ] || exit 65; echo "$1")");
  Output(R"(tenure group create outer; tenure group create inner --parent outer
            tenure group create doomed --deadline 1h
            tenure run q good --group inner; tenure run q bad --group inner || true
            seq 20000 | tenure submit idle --lines --group doomed
            tenure group cancel doomed)");
  const std::string late = Submit("late", {.delay = 1h, .group = "inner"});
  Output("tenure group seal inner");
  const std::string show = "tenure group show outer; tenure group show inner";
  const std::string before = Output(show);
  broker_.Start();

  EXPECT_EQ(Output(show), before);
  EXPECT_THAT(Shell("tenure group wait doomed --json | jq .cancelled").out, "20000\n");
  Output("tenure group cancel outer");
  EXPECT_EQ(Story(AwaitEnd(late)), "cancelled/group_cancelled");
  EXPECT_EQ(Shell("tenure group wait inner --results --json | jq -r .state").out,
            "succeeded\nfailed\ncancelled\n");
}

TEST_F(SurvivalTest, ChildrenStayTiedToTheirParent) {
  Worker worker(
      {.connection = PatientClient(broker_.address()).connection, .handle_signals = false});
  worker.Handle("q", [this](Context& task) {
    const Task child = task.Submit("child", task.payload());
    folder_.Write(task.payload(), child.Id().value_or("") + "\n");
    return child.Result();
  });
  const std::jthread working([&](const std::stop_token& stop) {
    const std::stop_callback stop_worker(stop, [&] {
      worker.Stop();
      worker.Stop();
    });
    EXPECT_TRUE(worker.Run().ok());
  });
  const std::string kept = Submit("kept");
  const std::string dropped = Submit("dropped");
  AwaitFile("kept");
  const std::string orphan = AwaitFile("dropped");
  broker_.Start();

  Must(client_.Cancel(dropped));
  EXPECT_EQ(AwaitEnd(orphan).state, TaskState::kCancelled);
  Start({"tenure-worker", "--queue", "child", "--", "cat"});
  EXPECT_EQ(AwaitEnd(kept).result, "kept");
  EXPECT_EQ(Story(Lookup(kept)), "succeeded: succeeded");
}

TEST_F(SurvivalTest, DependenciesWithTheResultsOfEndedInputs) {
  StartWorker(
      R"(case $1 in both) cat "$TENURE_INPUTS"/*; exit ;; slow) await go ;; esac; echo "$1")");
  const std::string quick = AwaitEnd(Submit("quick")).id;
  const std::string both = Submit("both", {.after = {Submit("slow"), quick}});
  broker_.Start();
  EXPECT_EQ(Lookup(both).state, TaskState::kWaiting);
  Release("go");
  EXPECT_EQ(AwaitEnd(both).result, "slow\nquick\n");
}

TEST_F(SurvivalTest, MailboxesWithTheirStateAndOrder) {
  StartWorker(R"([ "$1" != b ] || await go; printf "$1" >> "$TENURE_STATE")", {"--slots", "4"});
  Submit("a", {.mailbox = "m"});
  const std::string head = Submit("b", {.mailbox = "m"});
  const std::string last = Submit("c", {.priority = 9, .mailbox = "m"});
  AwaitRuns(2);
  broker_.Start();

  EXPECT_EQ(Output("tenure mailbox show m --json | jq -j '.state, .length, .head'"), "a2" + head);
  Release("go");
  AwaitEnd(last);
  EXPECT_EQ(Must(admin_.GetMailbox("m")).state, "abc");
}

TEST_F(SurvivalTest, WatcherSeesEachEventOnceAndItsCursorResumes) {
  const Process& first = Start({"tenure", "watch", "--queue", "q", "--state", "ready", "--json"});
  first.WaitForLine("watching");
  Words seen = {Submit("a")};
  broker_.Start();
  seen.push_back(Submit("b"));
  first.WaitForLine(seen.back());
  first.Signal(SIGINT);
  EXPECT_EQ(first.Wait(), 0);
  EXPECT_EQ(Lines(Shell("jq -r .id", first.out()).out), seen);

  const std::string missed = Submit("c");
  broker_.Start();
  const std::string hint = first.WaitForLine("--cursor");
  const Process& second = Start({"tenure", "watch", "--cursor", hint.substr(hint.rfind(' ') + 1)});
  const std::string last = Submit("d");
  second.WaitForLine(last);
  EXPECT_THAT(Lines(second.out()), ElementsAre(HasSubstr(missed), HasSubstr(last)));
}

TEST_F(SurvivalTest, SchedulesGoOnAndRepeatNoTick) {
  StartWorker("true");
  Output("tenure schedule set s q --every 100ms --allow-overlap");
  for (int kills = 0; kills < 3; ++kills) {
    broker_.Start();
    const size_t known = ListAll().size();
    WaitUntil("more ticks come", [&] { return ListAll().size() >= known + 2; });
  }
  Output("tenure schedule delete s");
  broker_.Start();

  EXPECT_THAT(Must(admin_.ListSchedules()), IsEmpty());
  const Words ticks = Lines(Output(R"(tenure list --json | jq -er '.headers["tenure-tick"]')"));
  EXPECT_EQ(std::set(ticks.begin(), ticks.end()).size(), ticks.size());
}

TEST_F(SurvivalTest, ProgressAndLogReturnWithTheWorker) {
  StartWorker("echo 3/10 busy >&3; echo so far >&2; await never");
  const std::string id = Submit("a");
  const std::string show = "tenure status " + id + " | grep -o '3/10.*'; tenure logs " + id;
  AwaitPrints(show, "3/10 busy\nso far\n");
  broker_.Start();
  AwaitPrints(show, "3/10 busy\nso far\n");
}

using ActorTest = EndToEnd;

TEST_F(ActorTest, ThousandActorsCountToAThousandWhileWorkersAndTheBrokerAreKilled) {
  constexpr int kActors = 1000;
  constexpr int kIncrements = 1000;
  constexpr uint64_t kTasks = uint64_t{kActors} * kIncrements;
  std::future<absl::Status> submitted = std::async(std::launch::async, [this] {
    Client client(PatientClient(broker_.address()));
    for (int before = 0; before < kIncrements; ++before) {
      for (int actor = 0; actor < kActors; ++actor) {
        client.Submit("add", std::to_string(before),
                      {.retry = {.max_lost_leases = 100}, .mailbox = std::to_string(actor)});
      }
    }
    return client.Flush();
  });
  const auto await_ended = [&](uint64_t count) {
    WaitUntil("more increments end", [&] {
      const QueueInfo queue = Must(admin_.GetQueue("add"));
      return queue.succeeded + queue.failed >= count;
    });
  };

  std::deque<const Process*> workers = {&Start({"tenure-test-worker"}),
                                        &Start({"tenure-test-worker"})};
  constexpr int kFaults = 12;
  for (int fault = 1; fault <= kFaults; ++fault) {
    await_ended(kTasks * fault / (kFaults + 1));
    // A worker, the broker, or both at once.
    if (fault % 3 != 1) broker_.Kill();
    if (fault % 3 != 2) {
      workers.front()->Signal(SIGKILL);
      workers.pop_front();
      workers.push_back(&Start({"tenure-test-worker"}));
    }
    if (fault % 3 != 1) broker_.Start();
  }
  ASSERT_EQ(submitted.get(), absl::OkStatus());
  await_ended(kTasks);
  broker_.Start();

  EXPECT_EQ(Must(admin_.GetQueue("add")).succeeded, kTasks);
  for (int actor = 0; actor < kActors; ++actor) {
    const MailboxInfo mailbox = Must(admin_.GetMailbox(std::to_string(actor)));
    ASSERT_EQ(mailbox.state, std::to_string(kIncrements)) << "actor " << actor;
    ASSERT_EQ(mailbox.length, 0);
  }
}

}  // namespace
}  // namespace tenure::e2e
