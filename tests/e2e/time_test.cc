// Deadlines, timeouts, backoff, and tasks that live only while their caller waits.
#include <csignal>

#include "tests/e2e/fixture.h"
#include "tests/e2e/raw_api.h"

namespace tenure::e2e {
namespace {

class TimeTest : public EndToEnd {
 protected:
  // Leaves time for a first attempt on a loaded machine.
  static constexpr auto kDeadline = 3s;
  static constexpr auto kLateness = 2s;

  // Returns once the worker is taking tasks.
  void StartWarmWorker(const std::string& script) {
    StartWorker(R"([ "$1" != warm ] || exit 0; )" + script);
    AwaitEnd(Submit("warm"));
  }

  // Both kinds of waiter wake, and the end is final.
  void ExpectEndAtDeadline(const std::string& id) {
    const Task watched = client_.Attach(id);
    watched.Watch();
    const TaskInfo task = AwaitEnd(id);
    EXPECT_EQ(task.reason, EndReason::kDeadlineExceeded);
    EXPECT_EQ(Must(watched.Wait(harness::kPatience)).reason, EndReason::kDeadlineExceeded);
    EXPECT_GE(task.end_time, task.submit_time + kDeadline);
    EXPECT_LT(std::chrono::system_clock::now(), task.submit_time + kDeadline + kLateness);
    EXPECT_EQ(Must(client_.Cancel(id)).end_time, task.end_time);
  }
};

TEST_F(TimeTest, DeadlinePassesWithNoWorker) {
  const std::string id = Submit("a", {.deadline = kDeadline});
  ExpectEndAtDeadline(id);
  StartWarmWorker("true");
  EXPECT_EQ(Story(Lookup(id)), "failed/deadline_exceeded");
  EXPECT_THAT(Runs(), ElementsAre("warm"));
}

TEST_F(TimeTest, DeadlinePassesInBackoff) {
  StartWarmWorker("exit 1");
  const std::string id = Submit("a", {.deadline = kDeadline, .retry = {.initial_wait = 1h}});
  ExpectEndAtDeadline(id);
  EXPECT_EQ(Story(Lookup(id)), "failed/deadline_exceeded: failed");
}

TEST_F(TimeTest, DeadlinePassesWhileRunning) {
  StartWarmWorker("echo $$ > pid; await never");
  const std::string id = Submit("a", {.deadline = kDeadline});
  ExpectEndAtDeadline(id);
  AwaitDeath("pid");
  AwaitStory(id, "failed/deadline_exceeded: stopped");
}

TEST_F(TimeTest, StartWithinBoundsOnlyTheWait) {
  StartWarmWorker("await go");
  const std::string started = Submit("a", {.start_within = kDeadline});
  const std::string queued = Submit("b", {.start_within = kDeadline});
  EXPECT_EQ(Story(AwaitEnd(queued)), "failed/not_started_in_time");
  Release("go");
  EXPECT_EQ(Story(AwaitEnd(started)), "succeeded: succeeded");
}

TEST_F(TimeTest, TimeoutEndsEachAttempt) {
  StartWorker("await never");
  const std::string id =
      Submit("a", {.timeout = 100ms, .retry = {.max_attempts = 2, .initial_wait = 1ms}});
  EXPECT_EQ(Story(AwaitEnd(id)), "failed/timeout: timed_out timed_out");
}

TEST_F(TimeTest, RetriesWaitForTheirBackoff) {
  StartWorker("exit 1");
  const TaskInfo task =
      AwaitEnd(Submit("a", {.retry = {.max_attempts = 3, .initial_wait = 100ms}}));
  ASSERT_EQ(Story(task), "failed/error: failed failed failed");
  EXPECT_LE(task.attempts[0].end_time, task.attempts[1].start_time - 100ms);
  EXPECT_LE(task.attempts[1].end_time, task.attempts[2].start_time - 300ms);
}

TEST_F(TimeTest, RunFailsAtItsDeadlineAndStopsTheHandler) {
  StartWarmWorker("echo $$ > pid; await never");
  EXPECT_THAT(Shell("tenure run q a --deadline 3s"), Fails(1, "deadline_exceeded"));
  AwaitDeath("pid");
}

TEST_F(TimeTest, DeadlineOfARunCallBecomesTheTasks) {
  v1::RunRequest request;
  request.mutable_task()->set_queue("q");
  const TaskInfo task = AwaitEnd(RawRun(broker_.address(), request, kDeadline));
  EXPECT_EQ(Story(task), "failed/deadline_exceeded");
  EXPECT_LT(task.end_time, task.submit_time + kDeadline + kLateness);
}

TEST_F(TimeTest, TaskOfADroppedRunCallIsCancelledTenSecondsLater) {
  StartWorker("echo $$ > pid; echo $TENURE_TASK_ID > id; await never");
  const Process& run = Start({"tenure", "run", "q", "a"});
  const std::string id = AwaitFile("id");
  const Time dropped = std::chrono::system_clock::now();
  run.Signal(SIGKILL);

  const TaskInfo task = AwaitEnd(id);
  EXPECT_EQ(task.state, TaskState::kCancelled);
  EXPECT_EQ(task.reason, EndReason::kCallerGone);
  EXPECT_GT(task.end_time, dropped + 9900ms);
  EXPECT_LT(task.end_time, dropped + 10s + kLateness);
  AwaitDeath("pid");
}

}  // namespace
}  // namespace tenure::e2e
