// Connections that close, stall, or lose what is sent on them.
#include <csignal>
#include <filesystem>

#include "tests/e2e/fixture.h"
#include "tests/harness/proxy.h"

namespace tenure::e2e {
namespace {

class NetworkTest : public EndToEnd {
 protected:
  // Returns once the worker has run a task through the proxy.
  const Process& StartWorkerBehindProxy(const std::string& lease) {
    const Process& worker = StartWorker(R"([ "$1" != held ] || await go)",
                                        {"--broker", proxy_.address(), "--lease", lease});
    AwaitEnd(Submit("first"));
    return worker;
  }

  // Returns a task that the broker has leased, but that the worker will never hear of.
  std::string SubmitIntoTheVoid() {
    proxy_.SwallowReplies();
    std::string id = Submit("unheard", {.retry = {.max_attempts = 1, .max_lost_leases = 1}});
    AwaitStory(id, "running: running");
    return id;
  }

  harness::Proxy proxy_{broker_.port()};
};

TEST_F(NetworkTest, TaskSentToAClosingStreamRunsPromptlyAtNoCharge) {
  StartWorkerBehindProxy("1h");
  const std::string id = SubmitIntoTheVoid();
  proxy_.Cut();
  EXPECT_EQ(Story(AwaitEnd(id)), "succeeded: succeeded");
}

TEST_F(NetworkTest, TaskSentToALeavingWorkerRunsPromptlyAtNoCharge) {
  const Process& leaving = StartWorkerBehindProxy("1h");
  const std::string id = SubmitIntoTheVoid();
  leaving.Signal(SIGTERM);
  StartWorker("true");
  EXPECT_EQ(Story(AwaitEnd(id)), "succeeded: succeeded");
}

TEST_F(NetworkTest, LeaseOutlivesItsStream) {
  StartWorkerBehindProxy("1h");
  const std::string id = Submit("held");
  AwaitRuns(2);
  proxy_.Cut();
  Release("go");
  EXPECT_EQ(Story(AwaitEnd(id)), "succeeded: succeeded");
  EXPECT_THAT(Runs(), ElementsAre("first", "held"));
}

TEST_F(NetworkTest, WorkerReconnectsWhenItsStreamStalls) {
  StartWorkerBehindProxy("1s");
  const size_t connections = proxy_.connections();
  proxy_.Stall();
  EXPECT_TRUE(AwaitEnd(Submit("second")).succeeded());
  EXPECT_GT(proxy_.connections(), connections);
  EXPECT_THAT(Runs(), ElementsAre("first", "second"));
}

TEST_F(NetworkTest, CommandInAMailboxIsDeadBeforeTheNextHolderStarts) {
  const Process& cut_off =
      StartWorker("trap '' TERM; echo $$ > pid; await never",
                  {"--broker", proxy_.address(), "--lease", "4s", "--kill-after", "1h"});
  const std::string id = Submit("a", {.mailbox = "m"});
  AwaitFile("pid");
  StartWorker("kill -0 $(cat pid) || echo alone");
  proxy_.Stall();
  EXPECT_EQ(AwaitEnd(id).result, "alone\n") << cut_off.err();
}

TEST_F(NetworkTest, CancelledCommandInAMailboxLosesItsGraceWithTheBroker) {
  StartWorker("trap 'echo > told' TERM; echo $$ > pid; while :; do sleep 0.1; done",
              {"--lease", "2s", "--kill-after", "1h"});
  const std::string id = Submit("a", {.mailbox = "m"});
  AwaitFile("pid");
  Must(client_.Cancel(id));
  AwaitFile("told");
  broker_.Kill();
  AwaitDeath("pid");
}

TEST_F(NetworkTest, CommandInAMailboxIsKilledAtOnceWhenItsLeaseIsLost) {
  StartWorker("trap '' TERM; echo $$ > pid; await never", {"--lease", "1h", "--kill-after", "1h"});
  Submit("a", {.mailbox = "m"});
  AwaitFile("pid");
  broker_.Kill();
  std::filesystem::remove_all(broker_.data());
  broker_.Start();
  AwaitDeath("pid");
}

TEST_F(NetworkTest, SubmitWhoseReplyIsLostMakesOneTask) {
  StartWorker("echo $TENURE_TASK_ID");
  Client client(PatientClient(proxy_.address()));
  Must(client.Submit("q", "first").Id());
  proxy_.SwallowReplies();
  const Task task = client.Submit("q", "once");
  AwaitRuns(2);
  proxy_.Cut();

  EXPECT_EQ(Must(task.Result()), Must(task.Id()) + "\n");
  AwaitEnd(Submit("last"));
  EXPECT_THAT(Runs(), ElementsAre("first", "once", "last"));
}

TEST_F(NetworkTest, RunReattachesWhenItsCallDrops) {
  // Longer than the broker lets a task go without its caller.
  StartWorker("sleep 12; echo done");
  const Process& run = Start({"tenure", "run", "q", "a", "--broker", proxy_.address()});
  AwaitRuns(1);
  proxy_.Cut();

  EXPECT_EQ(run.Wait(), 0);
  EXPECT_EQ(run.out(), "done\n");
  EXPECT_THAT(Runs(), ElementsAre("a"));
}

}  // namespace
}  // namespace tenure::e2e
