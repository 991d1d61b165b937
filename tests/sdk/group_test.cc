// Groups, the parallel map, and dependencies.
#include <algorithm>
#include <optional>
#include <vector>

#include "tests/sdk/fixture.h"

namespace tenure::sdk_test {
namespace {

class GroupTest : public SdkTest {
 protected:
  static std::vector<std::string> ResultsOf(const Group& group, const MemberOptions& options) {
    std::vector<std::string> results;
    const auto keep = [&](const std::string&, const Outcome& outcome) {
      results.push_back(outcome.result);
      return absl::OkStatus();
    };
    EXPECT_THAT(group.ForEachResult(keep, options), IsOk());
    return results;
  }
};

TEST_F(GroupTest, JoinCountsEveryEarlierSubmitAndShowsProgress) {
  const RunningWorker worker = StartWorker(Echo);
  const Group group = client_.CreateGroup().value();
  for (int i = 0; i < 20'000; ++i) group.Submit(kQueue, "");
  std::vector<uint64_t> done;
  const GroupInfo end =
      group.Join({.progress = [&](const GroupCounts& counts) { done.push_back(counts.done()); }})
          .value();
  EXPECT_THAT(end.ToStatus(), IsOk());
  EXPECT_EQ(end.counts, (GroupCounts{.total = 20'000, .succeeded = 20'000}));
  EXPECT_TRUE(std::is_sorted(done.begin(), done.end()));
  EXPECT_EQ(done.back(), 20'000);
  EXPECT_THAT(group.Submit(kQueue, "").Id(), IsError(StatusCode::kFailedPrecondition, "refused"));
}

TEST_F(GroupTest, ANameFindsItsGroup) {
  EXPECT_TRUE(client_.CreateGroup({.name = "g"})->created());
  EXPECT_FALSE(client_.CreateGroup({.name = "g"})->created());
  EXPECT_EQ(admin_.ListGroups().value().at(0).name, "g");
  EXPECT_THAT(client_.AttachGroup("other").Info(), IsError(StatusCode::kNotFound, "other"));
  EXPECT_THAT(client_.CreateGroup({.name = "\xff"}), IsError(StatusCode::kInvalidArgument, "name"));
}

TEST_F(GroupTest, SealReportsOnceASubmitThatNobodySawFail) {
  const Group group = client_.CreateGroup().value();
  group.Submit(kQueue, "", {.limits = {{"nonesuch"}}});
  group.Submit(kQueue, "");
  EXPECT_THAT(group.Seal(), IsError(StatusCode::kFailedPrecondition, "nonesuch"));
  EXPECT_EQ(group.Seal().value().counts.total, 1);
}

TEST_F(GroupTest, ResultsComeInEitherOrderToAnyClientThroughARestart) {
  const Group group = client_.CreateGroup().value();
  for (const int i : {1, 2, 3}) group.Submit(kQueue, std::to_string(i), {.priority = i});
  ASSERT_THAT(group.Seal(), IsOk());
  Client other({.connection = connection()});
  const Group attached = other.AttachGroup(group.name());
  ASSERT_EQ(attached.Members().value().size(), 3);
  auto by_completion = std::async(std::launch::async, [&] {
    return ResultsOf(attached, {.order = MemberOrder::kCompletion, .page_size = 2});
  });
  broker_.Start();
  const RunningWorker worker = StartWorker(Echo);
  EXPECT_THAT(by_completion.get(), ElementsAre("3", "2", "1"));
  EXPECT_THAT(ResultsOf(attached, {.page_size = 2}), ElementsAre("1", "2", "3"));
  EXPECT_THAT(ResultsOf(attached, {.start = 2}), ElementsAre("3"));
}

TEST_F(GroupTest, LeavingAScopeCancelsAllBelowIt) {
  const RunningWorker worker = StartWorker(WaitForStop);
  std::optional<Group> inner;
  std::optional<Task> task;
  {
    const ScopedGroup outer(client_.CreateGroup().value());
    inner = outer.CreateGroup().value();
    task = inner->Submit(kQueue, "");
    worker.AwaitRunning(1);
    EXPECT_EQ(inner->Info().value().parent, outer.name());
  }
  EXPECT_EQ(Name(task->Wait().value().reason), "group_cancelled");
  EXPECT_THAT(inner->Wait().value().ToStatus(), IsError(StatusCode::kCancelled, "of 1 tasks"));
  worker.AwaitRunning(0);
}

TEST_F(GroupTest, AWaitEndsAtItsLimitOrStopAndADeadlineEndsTheGroup) {
  const Group open = client_.CreateGroup().value();
  EXPECT_FALSE(open.Wait({.limit = 20ms}).value().complete);
  std::stop_source stop;
  EXPECT_THAT(open.Wait({.progress = [&](auto) { stop.request_stop(); }, .stop = stop.get_token()}),
              IsError(StatusCode::kCancelled, "stopped"));
  const Group brief = open.CreateGroup({.deadline = 50ms}).value();
  EXPECT_EQ(Name(brief.Wait().value().cancel_reason), "deadline_exceeded");
}

TEST_F(GroupTest, AMapKeepsOrderAndItsBound) {
  const RunningWorker worker = StartWorker(Echo, {.slots = 4});
  int submitted = 0;
  int handed_on = 0;
  const auto next = [&]() -> std::optional<std::string> {
    EXPECT_LT(submitted - handed_on, 50);
    return submitted < 3000 ? std::optional(std::to_string(submitted++)) : std::nullopt;
  };
  const auto each = [&](const Outcome& outcome) {
    EXPECT_EQ(outcome.result, std::to_string(handed_on++));
    return absl::OkStatus();
  };
  EXPECT_THAT(client_.Map(kQueue, next, each, {.in_flight = 50}), IsOk());
  EXPECT_EQ(handed_on, 3000);
}

TEST_F(GroupTest, AMapRefusesOneKeyForAllItsTasks) {
  const RunningWorker worker = StartWorker(Echo);
  EXPECT_THAT(client_.Map(kQueue, {"a", "b"}, {.task = {.idempotency_key = "k"}}),
              IsError(StatusCode::kInvalidArgument, "idempotency key"));
}

TEST_F(GroupTest, AMapThatFailsCancelsTheRest) {
  const RunningWorker worker = StartWorker([](Context& ctx) {
    return ctx.payload() == "bad" ? NeverRetry(absl::InternalError("it broke")) : WaitForStop(ctx);
  });
  EXPECT_THAT(client_.Map(kQueue, {"bad", "a", "b"}), IsError(StatusCode::kAborted, "it broke"));
  EXPECT_EQ(admin_.ListTasks({.states = {TaskState::kCancelled}}).value().tasks.size(), 2);
}

TEST_F(GroupTest, InputsMayBeTasksIdsOrPlaces) {
  const RunningWorker worker = StartWorker([](Context& ctx) -> Result {
    EXPECT_THAT(ctx.InputResult(ctx.input_count()), IsError(StatusCode::kOutOfRange, "no input"));
    std::string text = ctx.payload();
    for (size_t i = 0; i < ctx.input_count(); ++i) text += ctx.InputResult(i).value();
    return text;
  });
  const std::string a = client_.Submit(kQueue, "a").Id().value();
  const Task b = client_.Submit(kQueue, "b");
  const std::vector<Task> batch =
      client_.SubmitBatch({{kQueue, "c"}, {kQueue, "=", {.after = {Input::InBatch(0), b, a}}}});
  EXPECT_EQ(batch[1].Result().value(), "=cba");
  EXPECT_EQ(EndOf(batch[1]).options.after.at(2).Id().value(), a);
  EXPECT_THAT(client_.Submit(kQueue, "", {.after = {client_.Submit("bad name", "")}}).Id(),
              IsError(StatusCode::kFailedPrecondition, "input 1 has no ID"));
}

TEST_F(GroupTest, ADependentFailsWithItsInputUnlessItRunsRegardless) {
  const Task input = client_.Submit("unserved", "");
  const Task strict = client_.Submit(kQueue, "", {.after = {input}});
  const Task lenient = client_.Submit(kQueue, "", {.after = {input}, .run_regardless = true});
  const RunningWorker worker =
      StartWorker([](Context& ctx) { return Name(ctx.InputOutcome(0).value().state); });
  ASSERT_THAT(input.Cancel(), IsOk());
  EXPECT_THAT(strict.Result(), IsError(StatusCode::kAborted, input.Id().value()));
  EXPECT_EQ(lenient.Result().value(), "cancelled");
}

TEST_F(GroupTest, AnInputThatDoesNotFitTheLeaseIsFetched) {
  const RunningWorker worker = StartWorker([](Context& ctx) -> Result {
    if (ctx.input_count() == 0) return std::string(9 << 20, ctx.payload()[0]);
    std::string ends;
    for (size_t i = 0; i < ctx.input_count(); ++i) ends += ctx.InputResult(i).value().back();
    return ends;
  });
  TaskOptions options;
  for (const char* fill : {"a", "b", "c"}) options.after.emplace_back(client_.Submit(kQueue, fill));
  EXPECT_EQ(client_.Submit(kQueue, "", options).Result().value(), "abc");
}

}  // namespace
}  // namespace tenure::sdk_test
