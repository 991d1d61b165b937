#include <algorithm>
#include <atomic>
#include <latch>
#include <optional>
#include <vector>

#include "tests/sdk/fixture.h"

namespace tenure::sdk_test {
namespace {

using WatchTest = SdkTest;

TEST_F(WatchTest, ATasksWatchTellsItsStoryAndIsDone) {
  const std::string id = client_.Submit(kQueue, "out").Id().value();
  std::vector<std::string> story;
  std::latch progress_seen(1);
  const Observer observer = {
      .next = [&](const Event& e) { story.push_back(Name(e.task->state) + e.task->result); },
      .progress =
          [&](const TaskProgress& progress) {
            story.push_back(progress.log_tail);
            progress_seen.count_down();
          },
      .error = [&](const absl::Status& error) { story.push_back(error.ToString()); },
      .done = [&] { story.emplace_back("done"); },
  };
  const Subscription watch =
      client_.Watch({.task_id = id, .include_results = true}, observer).value();
  const RunningWorker worker = StartWorker([&](Context& ctx) {
    ctx.Log("a line");
    progress_seen.wait();
    return Echo(ctx);
  });
  EXPECT_THAT(watch.Wait(), IsOk());
  EXPECT_THAT(story, ElementsAre("running", "a line", "succeededout", "done"));
}

TEST_F(WatchTest, EachEventComesOnceThroughRestarts) {
  const Group group = client_.CreateGroup().value();
  std::vector<std::string> results;
  const Subscription watch =
      client_
          .Watch(
              {.group = group.name(), .states = {TaskState::kSucceeded}, .include_results = true},
              {.next =
                   [&](const Event& event) {
                     if (event.task) results.push_back(event.task->result);
                   }})
          .value();
  const RunningWorker worker = StartWorker(Echo);
  std::vector<std::string> payloads;
  for (int i = 1; i <= 3000; ++i) {
    const Task task = group.Submit(kQueue, payloads.emplace_back(std::to_string(i)));
    if (i % 1000 != 500) continue;
    ASSERT_THAT(task.Result(), IsOk());
    broker_.Start();
  }
  ASSERT_THAT(group.Seal(), IsOk());
  EXPECT_THAT(watch.Wait(), IsOk());
  std::sort(results.begin(), results.end());
  std::sort(payloads.begin(), payloads.end());
  EXPECT_EQ(results, payloads);
}

TEST_F(WatchTest, AStoppedWatchResumesFromItsCursor) {
  std::vector<std::string> ids;
  std::optional<Subscription> watch;
  const Observer take_one = {
      .next =
          [&](const Event& event) {
            ids.push_back(event.task->task_id);
            watch->Stop();
          },
      .error = [](const absl::Status& error) { ADD_FAILURE() << error; },
  };
  watch = client_.Watch({.queue = kQueue}, take_one).value();
  const std::vector<Task> tasks = client_.SubmitBatch({{kQueue}, {"other"}, {kQueue}});
  EXPECT_THAT(watch->Wait(), IsError(StatusCode::kCancelled, "stopped"));
  EXPECT_THAT(ids, ElementsAre(tasks[0].Id().value()));

  std::promise<std::string> next;
  const auto resumed =
      client_.Watch({.queue = kQueue, .cursor = watch->cursor()},
                    {.next = [&](const Event& event) { next.set_value(event.task->task_id); }});
  ASSERT_THAT(resumed, IsOk());
  EXPECT_EQ(next.get_future().get(), tasks[2].Id().value());
}

TEST_F(WatchTest, ASlowObserverHoldsBackNobodyElse) {
  const WatchOptions options = {.states = {TaskState::kSucceeded}, .include_results = true};
  std::latch release(1);
  std::atomic<int> slow_events = 0;
  std::atomic<int> quick_events = 0;
  const auto slow = client_.Watch(options, {.next = [&](const Event&) {
                                    release.wait();
                                    ++slow_events;
                                  }});
  const auto quick = client_.Watch(options, {.next = [&](const Event&) { ++quick_events; }});
  const RunningWorker worker = StartWorker(Echo);
  EXPECT_THAT(client_.Map(kQueue, std::vector(3000, std::string(10'000, 'x'))), IsOk());
  WaitUntil("the quick observer has heard all", [&] { return quick_events == 3000; });
  release.count_down();
  WaitUntil("the slow one has too", [&] { return slow_events == 3000; });
}

TEST_F(WatchTest, ErrorsComeFromTheCallOrElseToTheObserver) {
  std::vector<absl::Status> errors;
  const Observer observer = {.error = [&](const absl::Status& error) { errors.push_back(error); }};
  EXPECT_THAT(client_.Watch({.group = "none"}, observer), IsError(StatusCode::kNotFound, "none"));
  std::optional<Client> client(ClientOptions{.connection = connection()});
  const Subscription watch = client->Watch({}, observer).value();
  EXPECT_THAT(watch.Wait(10ms), IsError(StatusCode::kDeadlineExceeded, "not done"));
  client.reset();
  const auto destroyed = IsError(StatusCode::kFailedPrecondition, "destroyed");
  EXPECT_THAT(watch.Wait(), destroyed);
  EXPECT_THAT(errors, ElementsAre(destroyed));
}

}  // namespace
}  // namespace tenure::sdk_test
