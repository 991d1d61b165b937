// Settings and operations, and how submits meet a cap.
#include <set>
#include <vector>

#include "tests/sdk/fixture.h"

namespace tenure::sdk_test {
namespace {

using AdminTest = SdkTest;

TEST_F(AdminTest, FailedTasksArePagedRedrivenAndPurged) {
  const RunningWorker worker = StartWorker([](Context& ctx) {
    return ctx.attempt() == 1 ? NeverRetry(absl::UnavailableError("outage")) : Echo(ctx);
  });
  const std::vector<Task> tasks = client_.SubmitBatch({250, {kQueue, "again"}});
  for (const Task& task : tasks) ASSERT_FALSE(task.Wait().value().succeeded());
  const TaskFilter failed = {.queue = kQueue, .states = {TaskState::kFailed}};
  std::set<std::string> listed;
  TaskPage page;
  do {
    page = admin_.ListTasks(failed, {.cursor = page.cursor}).value();
    EXPECT_LE(page.tasks.size(), 100);
    for (const TaskInfo& task : page.tasks) listed.insert(task.id);
  } while (!page.cursor.empty());
  EXPECT_EQ(listed.size(), 250);

  EXPECT_EQ(admin_.Purge({.task_ids = {*listed.begin()}}).value(), 1);
  EXPECT_THAT(client_.Lookup(*listed.begin()), IsError(StatusCode::kNotFound, ""));
  EXPECT_EQ(admin_.Redrive(failed).value(), 249);
  WaitUntil("all have succeeded", [&] { return admin_.GetQueue(kQueue)->succeeded == 249; });
}

TEST_F(AdminTest, AQueuePausesAndGivesItsDefaults) {
  const TaskOptions defaults = {.priority = 7, .retry = {.backoff = Backoff::kFixed}};
  ASSERT_THAT(admin_.UpdateQueue(kQueue, {.rate = Rate{600, 1min, 5}, .defaults = defaults}),
              IsOk());
  const QueueSettings settings = admin_.PauseQueue(kQueue).value().settings;
  EXPECT_EQ(settings.paused, true);
  EXPECT_EQ(settings.rate.value().per, 1min);
  EXPECT_EQ(settings.defaults.value().priority, 7);
  const RunningWorker worker = StartWorker(Echo);
  const Task plain = client_.Submit(kQueue, "");
  const Task own =
      client_.Submit(kQueue, "", {.priority = 0, .retry = {.backoff = Backoff::kExponential}});
  ASSERT_THAT(client_.Flush(), IsOk());
  EXPECT_EQ(admin_.GetQueue(kQueue).value().ready, 2);
  ASSERT_THAT(admin_.ResumeQueue(kQueue), IsOk());
  EXPECT_EQ(EndOf(plain).options.priority, 7);
  EXPECT_EQ(EndOf(plain).options.retry.backoff, Backoff::kFixed);
  EXPECT_EQ(EndOf(own).options.priority.value_or(0), 0);
  EXPECT_NE(EndOf(own).options.retry.backoff, Backoff::kFixed);
  EXPECT_THAT(admin_.UpdateQueue(kQueue, {.defaults = TaskOptions{.mailbox = "m"}}),
              IsError(StatusCode::kInvalidArgument, "defaults can hold only"));
}

TEST_F(AdminTest, ListsFetchEveryPage) {
  for (int i = 0; i < 1500; ++i) client_.Submit("q" + std::to_string(i), "");
  ASSERT_THAT(client_.Flush(), IsOk());
  EXPECT_EQ(admin_.ListQueues().value().size(), 1500);
  EXPECT_EQ(admin_.Cancel({}).value(), 1500);
  EXPECT_THAT(admin_.ListNamespaces().value(), ElementsAre("default"));
}

TEST_F(AdminTest, LimitsAndWorkersShowWhatIsHeld) {
  ASSERT_THAT(admin_.SetLimit({"db"}, {.concurrency = 3}), IsOk());
  ASSERT_THAT(admin_.PauseLimit({"db", "eu"}), IsOk());
  const TaskOptions options = {.fairness_key = "tenant", .limits = {{"db", "eu", 2}}};
  const std::string id = client_.Submit(kQueue, "", options).Id().value();
  const RunningWorker worker = StartWorker(WaitForStop, {.slots = 4});
  WaitUntil("the task waits", [&] { return admin_.ListLimits()->at(1).waiting == 1; });
  ASSERT_THAT(admin_.ResumeLimit({"db", "eu"}), IsOk());
  worker.AwaitRunning(1);

  const LimitInfo key = admin_.ListLimits().value().at(1);
  EXPECT_EQ(key.key, "eu");
  EXPECT_EQ(key.settings.concurrency, 3);
  EXPECT_EQ(key.in_use, 2);
  EXPECT_EQ(client_.Lookup(id).value().options.limits, options.limits);
  EXPECT_EQ(client_.Lookup(id).value().options.fairness_key, "tenant");
  const WorkerInfo listed = admin_.ListWorkers().value().at(0);
  EXPECT_EQ(listed.slots, 4);
  EXPECT_THAT(listed.task_ids, ElementsAre(id));
  EXPECT_TRUE(admin_.DeleteLimit({"db"}).value());
  EXPECT_FALSE(admin_.DeleteLimit({"db"}).value());
}

TEST_F(AdminTest, AScheduleTicksUntilItIsDeleted) {
  const RunningWorker worker = StartWorker(Echo);
  ASSERT_THAT(admin_.SetSchedule({.name = "s", .interval = 100ms, .task = {kQueue, "tick"}}),
              IsOk());
  WaitUntil("it has ticked twice", [&] { return worker.stats().confirmed >= 2; });
  const ScheduleInfo listed = admin_.ListSchedules().value().at(0);
  EXPECT_EQ(listed.interval, 100ms);
  EXPECT_EQ(client_.Attach(listed.last_task_id).Result().value(), "tick");
  EXPECT_TRUE(admin_.DeleteSchedule("s").value());
  EXPECT_TRUE(admin_.ListSchedules().value().empty());
  EXPECT_THAT(admin_.SetSchedule({.name = "s", .task = {kQueue}}),
              IsError(StatusCode::kInvalidArgument, "either a cron line or an interval"));
  EXPECT_THAT(admin_.SetSchedule({.name = "s", .cron = "0 0 30 2 *", .task = {kQueue}}),
              IsError(StatusCode::kInvalidArgument, ""));
}

TEST_F(AdminTest, ASubmitWithNoRoomIsRefusedAtOnceOrAfterItsWait) {
  ASSERT_THAT(admin_.UpdateQueue(kQueue, {.cap = 1}), IsOk());
  ASSERT_THAT(client_.Submit(kQueue, "").Id(), IsOk());
  const auto refused = IsError(StatusCode::kResourceExhausted, "refused: ");
  Client hasty({.connection = connection(), .give_up_after = 5min, .wait_for_room = 0s});
  EXPECT_THAT(hasty.Submit(kQueue, "").Id(), refused);
  EXPECT_THAT(hasty.Run(kQueue, ""), refused);

  Client patient({.connection = connection(), .give_up_after = 3s, .wait_for_room = 4s});
  const auto start = std::chrono::steady_clock::now();
  EXPECT_THAT(patient.Submit(kQueue, "").Id(), refused);
  EXPECT_GT(std::chrono::steady_clock::now() - start, 3500ms);
}

TEST_F(AdminTest, SubmitsOutwaitTheirPatienceWhileTheyKeepGettingIn) {
  ASSERT_THAT(admin_.UpdateQueue(kQueue, {.cap = 1}), IsOk());
  const RunningWorker worker = StartWorker([](Context& ctx) {
    ctx.SleepFor(100ms);
    return Echo(ctx);
  });
  Client client({.connection = connection(), .give_up_after = 3s});
  for (int i = 0; i < 45; ++i) client.Submit(kQueue, "");
  EXPECT_THAT(client.Flush(), IsOk());
  EXPECT_GE(admin_.GetQueue(kQueue).value().succeeded, 44);
}

}  // namespace
}  // namespace tenure::sdk_test
