// The broker is killed or stopped, and starts again on the same data.
#include <absl/synchronization/mutex.h>

#include <atomic>
#include <csignal>
#include <future>
#include <map>
#include <random>
#include <set>
#include <thread>

#include "tenure/worker.h"
#include "tests/e2e/fixture.h"
#include "tests/e2e/raw_api.h"

namespace tenure::e2e {
namespace {

using RestartTest = EndToEnd;

TEST_F(RestartTest, RunningTasksGoOnAndOneThatFinishesInTheGapIsDelivered) {
  StartWorker(R"(echo $$ > "$1.pid"; await "$1"; echo "$1")", {"--slots", "2", "--lease", "2s"});
  const std::string during = Submit("during");
  const std::string after = Submit("after");
  AwaitRuns(2);

  broker_.Kill();
  Release("during");
  AwaitDeath("during.pid");
  std::this_thread::sleep_for(3s);  // An outage longer than the lease period must not count.
  broker_.Start();

  const TaskInfo task = AwaitEnd(during);
  EXPECT_EQ(Story(task), "succeeded: succeeded");
  EXPECT_EQ(task.result, "during\n");
  Release("after");
  EXPECT_EQ(Story(AwaitEnd(after)), "succeeded: succeeded");
  EXPECT_EQ(Runs().size(), 2);
}

TEST_F(RestartTest, ResentSubmitFindsItsTask) {
  v1::SubmitRequest request;
  request.mutable_task()->set_queue("q");
  request.mutable_request_id()->set_producer(7);
  request.mutable_request_id()->set_sequence(1);
  const std::string id = Must(RawSubmit(broker_.address(), request)).task_id();
  broker_.Start();
  EXPECT_EQ(Must(RawSubmit(broker_.address(), request)).task_id(), id);
}

TEST_F(RestartTest, IdempotencyKeyFindsItsTaskUntilItIsCancelled) {
  const std::string id = Submit("a", {.idempotency_key = "key"});
  broker_.Start();
  EXPECT_EQ(Submit("a", {.idempotency_key = "key"}), id);
  Must(client_.Cancel(id));
  broker_.Start();
  EXPECT_NE(Submit("a", {.idempotency_key = "key"}), id);
}

TEST_F(RestartTest, CancelledTasksNeverRunAgain) {
  const Process& worker = StartWorker("echo $$ > pid; await never", {"--lease", "1s"});
  const std::string running = Submit("running", {.retry = {.initial_wait = 1ms}});
  const std::string queued = Submit("queued");
  AwaitFile("pid");
  Must(client_.Cancel(queued));
  Must(client_.Cancel(running));
  AwaitDeath("pid");

  worker.Signal(SIGKILL);
  broker_.Start();
  StartWorker("true");
  // By then a lease that was left behind has expired.
  AwaitEnd(Submit("last", {.delay = 2s}));
  EXPECT_THAT(Runs(), ElementsAre("running", "last"));
  EXPECT_EQ(Lookup(running).reason, EndReason::kCancelRequested);
  EXPECT_EQ(Story(Lookup(queued)), "cancelled/cancel_requested");
}

TEST_F(RestartTest, GracefulStopEndsOpenCallsAndItsPeersComeBack) {
  StartWorker("await go; echo done");
  const Process& run = Start({"tenure", "run", "q", "a"});
  AwaitRuns(1);
  RawWorker idle(broker_.address(), "other");
  Must(client_.Submit("other", "").Id());
  idle.Take(1);

  EXPECT_EQ(broker_.Stop(), 0);
  EXPECT_EQ(idle.AwaitClose().code(), absl::StatusCode::kUnavailable);
  broker_.Start();
  Release("go");
  EXPECT_EQ(run.Wait(), 0);
  EXPECT_EQ(run.out(), "done\n");
  EXPECT_THAT(Runs(), ElementsAre("a"));
}

// Producers and a worker that keep a broker busy, and note all that it tells them.
class Load {
 public:
  struct Acknowledged {
    std::string payload;
    std::string id;
    std::string result;
  };

  explicit Load(const ClientOptions& options)
      : worker_({.slots = 4, .connection = options.connection, .handle_signals = false}) {
    worker_.Handle("q", [this](Context& task) {
      const absl::MutexLock lock(&mutex_);
      ids_by_payload_[task.payload()].insert(task.task_id());
      // Differs on each run, so a result that was lost and made again can't pass for the first.
      return task.payload() + "/" + std::to_string(task.lease_token());
    });
    working_ = std::jthread([this](const std::stop_token& stop) {
      const std::stop_callback stop_worker(stop, [this] { worker_.Stop(); });
      EXPECT_TRUE(worker_.Run().ok());
    });
    for (const char* name : {"a", "b", "c"}) {
      producers_.push_back(
          std::async(std::launch::async, [this, options, name] { return Produce(options, name); }));
    }
  }
  ~Load() { stopping_ = true; }

  size_t results() const { return results_; }

  std::vector<Acknowledged> StopProducing() {
    stopping_ = true;
    std::vector<Acknowledged> all;
    for (auto& producer : producers_) {
      for (Acknowledged& task : producer.get()) all.push_back(std::move(task));
    }
    return all;
  }

  // Returns the tasks that the worker has seen.
  std::map<std::string, std::set<std::string>> StopWorking() {
    working_ = {};
    const absl::MutexLock lock(&mutex_);
    return ids_by_payload_;
  }

 private:
  std::vector<Acknowledged> Produce(const ClientOptions& options, const std::string& name) {
    constexpr size_t kInFlight = 500;
    Client client(options);
    std::vector<Acknowledged> done;
    std::deque<Task> flying;
    while (!stopping_ || !flying.empty()) {
      while (!stopping_ && flying.size() < kInFlight) {
        flying.push_back(client.Submit("q", name + std::to_string(done.size() + flying.size())));
        flying.back().Watch();
      }
      if (flying.empty()) break;
      done.push_back({name + std::to_string(done.size()), Must(flying.front().Id()),
                      Must(flying.front().Wait(harness::kPatience)).result});
      flying.pop_front();
      ++results_;
    }
    return done;
  }

  std::atomic<bool> stopping_ = false;
  std::atomic<size_t> results_ = 0;
  absl::Mutex mutex_;
  std::map<std::string, std::set<std::string>> ids_by_payload_ ABSL_GUARDED_BY(mutex_);
  Worker worker_;
  std::jthread working_;
  std::vector<std::future<std::vector<Acknowledged>>> producers_;
};

TEST_F(RestartTest, TwentyKillsUnderLoadLoseNothingAndDuplicateNothing) {
  Load load(PatientClient(broker_.address()));
  std::mt19937 random(std::random_device{}());
  for (int kills = 0; kills < 20; ++kills) {
    // More than the producers have in flight, so that each life of the broker does new work.
    const size_t goal = load.results() + 2000 + random() % 3000;
    WaitUntil("more results arrive", [&] { return load.results() >= goal; });
    broker_.Kill();
    broker_.Start();
  }
  const std::vector<Load::Acknowledged> acknowledged = load.StopProducing();
  // A duplicate that nobody was told of would run before this.
  AwaitEnd(Submit("last", {.priority = -1}));
  const auto ids_by_payload = load.StopWorking();
  broker_.Start();

  std::vector<Task> fetched;
  for (const Load::Acknowledged& task : acknowledged) {
    fetched.push_back(client_.Attach(task.id));
    fetched.back().Watch();
  }
  for (size_t i = 0; i < acknowledged.size(); ++i) {
    const Load::Acknowledged& task = acknowledged[i];
    ASSERT_THAT(task.result, ::testing::StartsWith(task.payload + "/"));
    ASSERT_EQ(Must(fetched[i].Wait(harness::kPatience)).result, task.result);
    ASSERT_THAT(ids_by_payload.at(task.payload), ElementsAre(task.id));
  }
}

}  // namespace
}  // namespace tenure::e2e
