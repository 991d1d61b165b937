#include <csignal>
#include <optional>
#include <set>
#include <thread>
#include <vector>

#include "proto/limits.h"
#include "tests/harness/loopback.h"
#include "tests/harness/proxy.h"
#include "tests/sdk/fixture.h"

namespace tenure::sdk_test {
namespace {

using ClientTest = SdkTest;

TEST_F(ClientTest, ThreadsShareAClientAndEachGetsItsOwnResults) {
  const RunningWorker worker = StartWorker(Echo, {.slots = 4});
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([this, first = thread * 10'000] {
      std::vector<Task> tasks;
      for (int i = 0; i < 10'000; ++i) {
        tasks.push_back(client_.Submit(kQueue, std::to_string(first + i)));
        tasks.back().Watch();
      }
      for (int i = 0; i < 10'000; ++i)
        ASSERT_EQ(tasks[i].Result().value(), std::to_string(first + i));
    });
  }
}

TEST_F(ClientTest, EveryOptionComesBackAsSubmitted) {
  const TaskOptions sent = {.priority = -3,
                            .delay = 1h,
                            .timeout = 1500ms,
                            .deadline = 3h,
                            .start_within = 2min,
                            .retry = {7, 2, Backoff::kLinear, 10ms, 20s},
                            .idempotency_key = "key",
                            .headers = {{"a", "1"}, {"b", ""}}};
  const std::string id = client_.Submit(kQueue, "bytes", sent).Id().value();
  const TaskInfo task = client_.Lookup(id, {.include_payload = true}).value();
  const auto fields = [](const TaskOptions& o) {
    return std::tie(o.priority, o.delay, o.timeout, o.deadline, o.start_within,
                    o.retry.max_attempts, o.retry.max_lost_leases, o.retry.backoff,
                    o.retry.initial_wait, o.retry.max_wait, o.idempotency_key, o.headers);
  };
  EXPECT_TRUE(fields(task.options) == fields(sent));
  EXPECT_EQ(task.payload, "bytes");
  EXPECT_EQ(Name(task.state), "waiting");
  EXPECT_TRUE(task.ready_time.has_value());

  // The options of one submit don't linger for the next.
  const TaskInfo plain = client_.Lookup(client_.Submit(kQueue, "").Id().value()).value();
  EXPECT_TRUE(fields(plain.options) == fields({}));
}

TEST_F(ClientTest, ASmallOutcomeThatACallbackHeardIsNotFetchedAgain) {
  const RunningWorker worker = StartWorker(Echo);
  const Task task = client_.Submit(kQueue, "kept");
  std::promise<void> heard;
  task.OnDone([&](const auto&) { heard.set_value(); });
  heard.get_future().wait();
  EXPECT_EQ(task.Wait(0s).value().result, "kept");
}

TEST_F(ClientTest, AnIdempotencyKeyFindsTheFirstTask) {
  const Task first = client_.Submit(kQueue, "a", {.idempotency_key = "k"});
  const Task second = client_.Submit(kQueue, "b", {.idempotency_key = "k"});
  EXPECT_EQ(first.Id().value(), second.Id().value());
  EXPECT_TRUE(first.Created().value());
  EXPECT_FALSE(second.Created().value());
}

TEST_F(ClientTest, ABatchIsCreatedOrRefusedWhole) {
  const Task before = client_.Submit(kQueue, "before");
  const std::vector<Task> bad = client_.SubmitBatch({{kQueue, "a"}, {"bad name", "b"}});
  const std::vector<Task> good = client_.SubmitBatch({{kQueue, "c"}, {kQueue, "d"}});
  for (const Task& task : bad) {
    EXPECT_THAT(task.Id(), IsError(StatusCode::kInvalidArgument, "refused: task 2 of the batch"));
  }
  const RunningWorker worker = StartWorker(Echo);
  EXPECT_EQ(before.Result().value() + good[0].Result().value() + good[1].Result().value(),
            "beforecd");
  EXPECT_THAT(client_.Flush(), IsError(StatusCode::kInvalidArgument, "2 submits failed"));
  EXPECT_TRUE(client_.Flush().ok());
}

TEST_F(ClientTest, TheDestructorFlushesAndLogsOnlyWhatNobodySaw) {
  CapturedLog log;
  std::optional<Task> kept;
  {
    Client client({.connection = connection(), .log = log.function()});
    EXPECT_FALSE(client.Submit("seen!", "").Result().ok());
    client.Submit("unseen!", "").Watch();
    kept = client.Submit(kQueue, "");
  }
  EXPECT_THAT(log.text(), HasSubstr("1 submit failed: refused: queue name \"unseen!\""));
  EXPECT_THAT(log.text(), Not(HasSubstr("\"seen!")));
  EXPECT_TRUE(client_.Lookup(kept->Id().value()).ok());
  EXPECT_THAT(kept->Result(), IsError(StatusCode::kFailedPrecondition, "destroyed"));
}

TEST_F(ClientTest, AWaitThatRunsOutLeavesTheTaskAlone) {
  const Task task = client_.Submit(kQueue, "late");
  EXPECT_FALSE(task.Wait(20ms).value().ended());
  const RunningWorker worker = StartWorker(Echo);
  EXPECT_EQ(task.Result().value(), "late");
}

TEST_F(ClientTest, ALargeResultCanBeReadTwice) {
  const RunningWorker worker = StartWorker(Echo);
  const std::string payload(kMiB, 'x');
  const Task task = client_.Submit(kQueue, payload);
  EXPECT_TRUE(task.Result().value() == payload);
  EXPECT_TRUE(task.Result().value() == payload);
}

TEST_F(ClientTest, EveryListenerHearsOfTheEndAndMaySubmit) {
  const Task task = client_.Submit(kQueue, "");
  std::promise<Task> follower;
  std::promise<EndReason> reason;
  task.OnDone([&](const auto&) { follower.set_value(client_.Submit(kQueue, "")); });
  client_.Attach(task.Id().value()).OnDone([&](const absl::StatusOr<Outcome>& outcome) {
    reason.set_value(outcome.value().reason);
  });
  EXPECT_EQ(Name(task.Cancel().value().state), "cancelled");
  EXPECT_EQ(Name(reason.get_future().get()), "cancel_requested");
  EXPECT_TRUE(follower.get_future().get().Id().ok());
  EXPECT_THAT(task.Result(), IsError(StatusCode::kCancelled, "cancel_requested"));
}

TEST_F(ClientTest, AnUnknownIdHarmsNoOtherWait) {
  const Task task = client_.Submit(kQueue, "fine");
  task.Watch();
  for (const char* id : {"nonsense", "", "\xff"}) {
    EXPECT_THAT(client_.Attach(id).Result(), IsError(StatusCode::kNotFound, ""));
    EXPECT_THAT(client_.Lookup(id), IsError(StatusCode::kNotFound, ""));
    EXPECT_THAT(client_.Cancel(id), IsError(StatusCode::kNotFound, ""));
  }
  const RunningWorker worker = StartWorker(Echo);
  EXPECT_EQ(task.Result().value(), "fine");
}

TEST_F(ClientTest, SubmitsAndWaitsRideOutARestart) {
  const Task before = client_.Submit(kQueue, "before");
  ASSERT_FALSE(before.Wait(20ms).value().ended());
  ASSERT_TRUE(client_.Flush().ok());
  broker_.Kill();
  const Task during = client_.Submit(kQueue, "during");
  broker_.Start();
  const RunningWorker worker = StartWorker(Echo);
  EXPECT_EQ(before.Result().value(), "before");
  EXPECT_EQ(during.Result().value(), "during");
}

TEST_F(ClientTest, ADeadAddressYieldsToTheNext) {
  const harness::ReservedPort dead;
  const Connection both = {dead.address() + ", " + broker_.address()};
  EXPECT_TRUE(Client({.connection = both}).Health().ok());
  const RunningWorker worker = StartWorker(Echo, {.connection = both});
  EXPECT_EQ(Client({.connection = both}).Submit(kQueue, "x").Result().value(), "x");
}

TEST_F(ClientTest, NamespacesAreApart) {
  Client other({.connection = {broker_.address(), "other"}});
  const std::string id = other.Submit(kQueue, "").Id().value();
  EXPECT_TRUE(other.Lookup(id).ok());
  EXPECT_THAT(client_.Lookup(id), IsError(StatusCode::kNotFound, ""));
}

TEST_F(ClientTest, AnUnansweredSubmitHasAnUnknownOutcomeAndTheNextWorks) {
  Client client({.connection = connection(), .give_up_after = 2s});
  ASSERT_TRUE(client.Submit(kQueue, "").Id().ok());
  broker_.process().Signal(SIGSTOP);
  EXPECT_THAT(client.Submit(kQueue, "").Id(), IsError(StatusCode::kUnknown, "outcome unknown"));
  broker_.process().Signal(SIGCONT);
  EXPECT_TRUE(client.Submit(kQueue, "").Id().ok());
}

TEST_F(ClientTest, ASubmitOnASilentConnectionIsSentAgainAndMakesOneTask) {
  harness::Proxy proxy(broker_.port());
  Client client({.connection = {proxy.address()}, .give_up_after = 4s});
  ASSERT_THAT(client.Submit(kQueue, "").Id(), IsOk());
  proxy.SwallowReplies();
  EXPECT_THAT(client.Submit(kQueue, "").Id(), IsOk());
  EXPECT_EQ(admin_.GetQueue(kQueue).value().ready, 2);
}

TEST_F(ClientTest, RunReturnsTheEndedTask) {
  const RunningWorker worker = StartWorker(Echo);
  std::set<std::string> ids;
  for (const char* payload : {"one", "two"}) {
    const TaskInfo task = client_.Run(kQueue, payload).value();
    EXPECT_EQ(task.result, payload);
    ids.insert(task.id);
  }
  EXPECT_EQ(ids.size(), 2);
}

TEST_F(ClientTest, RunCancelsItsTaskOnRequest) {
  std::stop_source stop;
  const RunningWorker worker = StartWorker([&](Context& ctx) {
    stop.request_stop();
    return WaitForStop(ctx);
  });
  EXPECT_EQ(Name(client_.Run(kQueue, "", {}, stop.get_token()).value().reason), "cancel_requested");
  worker.AwaitRunning(0);
}

TEST_F(ClientTest, RunEndsWithItsDeadline) {
  ASSERT_TRUE(client_.Submit(kQueue, "").Id().ok());
  EXPECT_EQ(Name(client_.Run(kQueue, "", {.deadline = 1s}).value().reason), "deadline_exceeded");
}

TEST_F(ClientTest, RunReattachesWhenItsConnectionIsCut) {
  harness::Proxy proxy(broker_.port());
  const RunningWorker worker = StartWorker([&](Context& ctx) {
    proxy.Cut();
    WaitUntil("the caller is back", [&] { return proxy.connections() > 1; });
    return Echo(ctx);
  });
  const TaskInfo task = Client({.connection = {proxy.address()}}).Run(kQueue, "x").value();
  EXPECT_EQ(task.result, "x");
  EXPECT_EQ(History(task), "succeeded");
}

TEST(LoneClientTest, EveryCallNamesTheAddressAndTheCause) {
  const harness::ReservedPort dead;
  Client client({.connection = {dead.address()}, .connect_timeout = 300ms});
  const auto unreachable = IsError(StatusCode::kUnavailable, dead.address());
  const absl::Status submit = client.Submit(kQueue, "").Id().status();
  EXPECT_THAT(submit, unreachable);
  EXPECT_THAT(std::string(submit.message()), testing::StartsWith("refused: "));
  EXPECT_THAT(client.Attach("id").Result(), unreachable);
  EXPECT_THAT(client.Lookup("id", {.wait = kForever}), unreachable);
  EXPECT_THAT(client.Cancel("id"), unreachable);
  EXPECT_THAT(client.Run(kQueue, ""), unreachable);
  EXPECT_THAT(client.Health(), unreachable);
}

TEST(LoneClientTest, AFullWindowHoldsTheProducerBack) {
  const harness::ReservedPort dead;
  Client client({.connection = {dead.address()}, .connect_timeout = 300ms});
  const std::string payload(kMaxUnansweredBytes / 4, 'x');
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < 5; ++i) client.Submit(kQueue, payload);
  // Only giving up on the first can have made room for the last.
  EXPECT_GE(std::chrono::steady_clock::now() - start, 300ms);
  EXPECT_THAT(client.Flush(), IsError(StatusCode::kUnavailable, "5 submits failed"));
}

TEST(LoneClientTest, BadOptionsFailEveryCall) {
  const harness::ReservedPort dead;
  const auto submit = [](const ClientOptions& options) {
    return Client(options).Submit(kQueue, "").Id();
  };
  constexpr StatusCode kInvalid = StatusCode::kInvalidArgument;
  EXPECT_THAT(submit({.connection = {"127.0.0.1"}}), IsError(kInvalid, "HOST:PORT"));
  EXPECT_THAT(submit({.connection = {dead.address() + ","}}), IsError(kInvalid, "HOST:PORT"));
  EXPECT_THAT(submit({.connection = {dead.address(), "a b"}}), IsError(kInvalid, "namespace"));
  EXPECT_THAT(submit({.connection = {dead.address()}, .give_up_after = 1h}),
              IsError(kInvalid, "give_up_after"));
}

}  // namespace
}  // namespace tenure::sdk_test
