#include <set>

#include "broker/testing/story.h"

namespace tenure::broker {
namespace {

using Durability = Story;

TEST_F(Durability, NoIdOrLeaseLeavesBeforeItsCommit) {
  auto& worker = Connect("w");
  broker_.hold_commits = true;
  const auto answer = Request("batches { tasks { queue: 'q' payload: 'a' } }");
  EXPECT_EQ(*answer, std::nullopt);
  EXPECT_THAT(worker.held(), IsEmpty());
  Restart();
  EXPECT_EQ(*answer, std::nullopt);
  EXPECT_THAT(worker.held(), IsEmpty());
}

TEST_F(Durability, WhatArrivesDuringOneSyncSharesTheNext) {
  const auto durable = [&] { return Raw(broker_.loop().context().pipeline.durable()); };
  const uint64_t before = durable();
  broker_.hold_commits = true;
  for (int i = 0; i < 50; ++i) Request("batches { tasks { queue: 'q' } }");
  broker_.hold_commits = false;
  broker_.Settle();
  EXPECT_EQ(durable() - before, 2);
  EXPECT_EQ(CountRows(Table::kSpecs), 2);
}

class Awaiting : public Story {
 protected:
  void Await(const std::vector<std::string>& ids) {
    v1::AwaitRequest request;
    request.mutable_task_ids()->Add(ids.begin(), ids.end());
    feed_->Expect(ids.size());
    broker_.Post([this, request](Loop& loop) { loop.awaited().Add(feed_, request); });
  }

  // Results, errors and unknown IDs.
  std::multiset<std::string> Received() {
    std::multiset<std::string> texts;
    while (true) {
      broker_.Settle();
      const Outgoing outgoing = feed_->Pull();
      if (outgoing.message == nullptr) return texts;
      const auto& response = static_cast<const v1::AwaitResponse&>(*outgoing.message);
      for (const v1::Outcome& end : response.outcomes()) texts.insert(end.result() + end.error());
      texts.insert(response.unknown_task_ids().begin(), response.unknown_task_ids().end());
    }
  }

  std::string Id(const std::string& name) { return FormatTaskId(IdOf(name)); }

  std::shared_ptr<OutcomeFeed> feed_ =
      std::make_shared<OutcomeFeed>(broker_.loop().context(), [] {});
};

TEST_F(Awaiting, AnswersFromTheStoreFromMemoryAndAsTasksEnd) {
  const std::string large(5000, 'z');
  for (const char* name : {"saved", "unsaved", "later", "large"}) {
    Submit(name, "options { retry { max_attempts: 1 } }");
  }
  auto& worker = Connect("w");
  worker.Succeed("saved", "1");
  Sleep(3s);
  worker.Fail("unsaved", "2");
  const std::string other_life = "00000000" + Id("saved").substr(8);
  Await({Id("saved"), Id("unsaved"), Id("later"), Id("later"), Id("large"), "?", other_life});
  EXPECT_THAT(Received(), ElementsAre(other_life, "1", "2", "?"));

  broker_.hold_commits = true;
  worker.Succeed("later", "3");
  EXPECT_THAT(Received(), IsEmpty());
  broker_.hold_commits = false;
  worker.Succeed("large", large);
  EXPECT_THAT(Received(), ElementsAre("3", "3", large));
  feed_->ExpectNoMore();
  EXPECT_EQ(feed_->Pull().end, absl::OkStatus());
}

TEST_F(Awaiting, ALimitOnAWaitLeavesTheTaskAlone) {
  Submit("a");
  std::optional<v1::TaskState> seen;
  broker_.Post([&](Loop& loop) {
    loop.lookups().Add(this,
                       {.task = IdOf("a"), .wait = 5s, .done = [&](auto t) { seen = t->state(); }});
  });
  Sleep(5s - 1us);
  EXPECT_EQ(seen, std::nullopt);
  Sleep(1us);
  EXPECT_EQ(seen, v1::TASK_STATE_READY);
  EXPECT_EQ(Status("a"), "ready");
}

class Backpressure : public Story {
 protected:
  // Leaves room for one task, and takes it.
  void SetUp() override {
    broker_.options.limits.backlog_memory_bytes = 1;
    Restart();
    Submit("first");
  }
};

TEST_F(Backpressure, ASubmitWaitsForRoom) {
  const auto answer =
      Request("wait_for_room { seconds: 30 } batches { tasks { queue: 'q' payload: 'second' } }");
  Sleep(10s);
  EXPECT_EQ(*answer, std::nullopt);
  auto& worker = Connect("w");
  worker.Succeed("first");
  Sleep(2s);
  EXPECT_THAT(worker.held(), ElementsAre("second"));
}

TEST_F(Backpressure, ARefusalNamesItsCauseAndStandsForAResend) {
  const std::string request = R"(request_id { producer: 1 sequence: 1 } wait_for_room { seconds: 3 }
                                 batches { tasks { queue: 'q' payload: 'second' } })";
  const auto answer = Request(request);
  Sleep(4s);
  EXPECT_THAT(answer->value()->refusals(0).message(), HasSubstr("short of memory"));
  broker_.options.limits.backlog_memory_bytes = 1 * kMiB;
  Restart();
  EXPECT_THAT(Request(request)->value()->refusals(), SizeIs(1));
}

TEST_F(Backpressure, FollowUpsThatFanOutFailTheAttemptFarPastTheLimit) {
  auto& worker = Connect("w");
  worker.Report(
      "first",
      "outcome: ATTEMPT_OUTCOME_SUCCEEDED follow_ups { queue: 'q' } follow_ups { queue: 'q' }");
  EXPECT_EQ(Status("first"), "waiting [failed]");
  Sleep(2s);
  worker.Report("first",
                "outcome: ATTEMPT_OUTCOME_SUCCEEDED follow_ups { queue: 'q' payload: 'next' }");
  EXPECT_THAT(worker.held(), ElementsAre("next"));
}

}  // namespace
}  // namespace tenure::broker
