#include <absl/strings/ascii.h>

#include "broker/testing/story.h"

namespace tenure::broker {
namespace {

class Watching : public Story {
 protected:
  void Watch(const std::string& text) {
    feed_ = std::make_shared<EventFeed>(broker_.loop().context(), [] {});
    end_.reset();
    broker_.Post([feed = feed_, request = FromText<v1::WatchRequest>(WithIds(text))](Loop& loop) {
      loop.watchers().Add(feed, request);
    });
    broker_.Settle();
  }

  // Such as "a running", "group g complete" and "a at 3".
  std::vector<std::string> Seen() {
    std::vector<std::string> lines;
    while (true) {
      broker_.Settle();
      const Outgoing outgoing = feed_->Pull();
      if (outgoing.end) end_ = outgoing.end;
      if (outgoing.message == nullptr) return lines;
      const auto& response = static_cast<const v1::WatchResponse&>(*outgoing.message);
      for (const v1::Event& event : response.events()) {
        lines.push_back(Line(event));
        cursors_[lines.back()] = event.cursor();
      }
      for (const v1::TaskProgress& news : response.progress()) {
        lines.push_back(NameOf(news.task_id()) + " at " + std::to_string(news.progress().done()));
      }
      cursors_["last"] = response.cursor();
    }
  }

  std::string Line(const v1::Event& event) const {
    if (event.has_group())
      return "group " + event.group().name() + (event.group().complete() ? " complete" : "");
    const v1::TaskEvent& task = event.task();
    return NameOf(task.task_id()) + " " +
           absl::AsciiStrToLower(v1::TaskState_Name(task.state()).substr(11)) + task.result() +
           task.error();
  }

  std::shared_ptr<EventFeed> feed_;
  std::optional<absl::Status> end_;
  std::map<std::string, std::string> cursors_;
};

TEST_F(Watching, EveryChangeOfATasksStateIsAnEventAndThenTheWatchIsDone) {
  Submit("a", "options { delay { seconds: 1 } }");
  Submit("other", "queue: 'other'");
  Watch("task_id: <a> include_results: true");
  auto& worker = Connect("w");
  Sleep(1s);
  worker.Fail("a", ": boom");
  Sleep(2s);
  worker.Succeed("a", ": 42");
  EXPECT_THAT(Seen(), ElementsAre("a ready", "a running", "a waiting: boom", "a ready", "a running",
                                  "a succeeded: 42"));
  EXPECT_EQ(end_, absl::OkStatus());
  Watch("task_id: <a>");
  EXPECT_THAT(Seen(), IsEmpty());
  EXPECT_EQ(end_, absl::OkStatus());
  Watch("task_id: 'aaaaaaaa1'");
  Seen();
  EXPECT_TRUE(absl::IsNotFound(end_.value()));
}

TEST_F(Watching, FiltersByQueueAndState) {
  Watch("queue: 'q' states: TASK_STATE_CANCELLED");
  Submit("a");
  Submit("b", "queue: 'other'");
  Cancel("b");
  Cancel("a");
  EXPECT_THAT(Seen(), ElementsAre("a cancelled"));
}

TEST_F(Watching, AGroupCoversAllBelowItUntilItIsComplete) {
  ASSERT_TRUE(TENURE_CALL(CreateGroup, "name: 'g'").ok());
  Watch("group: 'g'");
  ASSERT_TRUE(TENURE_CALL(CreateGroup, "name: 'h' parent_group: 'g'").ok());
  Submit("outside");
  Submit("a", "group: 'h'");
  ASSERT_TRUE(TENURE_CALL(CancelGroup, "name: 'g'").ok());
  EXPECT_THAT(Seen(), ElementsAre("group h", "a ready", "group g", "group h", "a cancelled",
                                  "group h complete", "group g complete"));
  EXPECT_EQ(end_, absl::OkStatus());
}

TEST_F(Watching, ACursorResumesInMidCommitAndThroughARestart) {
  Watch("");
  SubmitMany("t", 3);
  Seen();
  Cancel("t1");
  Restart();
  Cancel("t2");
  Watch("cursor: '" + cursors_["t2 ready"] + "'");
  Cancel("t3");
  EXPECT_THAT(Seen(), ElementsAre("t3 ready", "t1 cancelled", "t2 cancelled", "t3 cancelled"));
  Watch("cursor: '" + cursors_["last"] + "'");
  EXPECT_THAT(Seen(), IsEmpty());
}

TEST_F(Watching, AWatcherThatFallsBehindMissesNothing) {
  Watch("");
  std::vector<std::string> expected;
  for (int round = 0; round < 8; ++round) {
    const std::string prefix = std::to_string(round) + "-";
    SubmitMany(prefix, 6000, "options { deadline { seconds: 999 } start_within { seconds: 999 } }");
    for (int i = 1; i <= 6000; ++i) expected.push_back(prefix + std::to_string(i) + " ready");
  }
  EXPECT_TRUE(Seen() == expected);
}

TEST_F(Watching, ACursorThatIsTooOldOrFromOtherDataIsRefused) {
  Watch("");
  Submit("a");
  Seen();
  const std::string cursor = cursors_["a ready"];
  Watch("cursor: '00000000" + cursor.substr(8) + "'");
  Seen();
  EXPECT_TRUE(absl::IsOutOfRange(end_.value()));
  Sleep(2s);
  broker_.StepWallClock(2h);
  Sleep(2s);
  Watch("cursor: '" + cursor + "'");
  Seen();
  EXPECT_TRUE(absl::IsOutOfRange(end_.value()));
}

TEST_F(Watching, ProgressIsALatestValue) {
  Submit("a");
  auto& worker = Connect("w");
  const auto say = [&](int done) {
    worker.Send("progress { lease: " + std::to_string(worker.lease("a").token()) +
                " progress { done: " + std::to_string(done) + " } }");
  };
  say(1);
  Watch("task_id: <a> include_progress: true");
  for (const int done : {2, 3, 4}) say(done);
  EXPECT_THAT(Seen(), ElementsAre("a at 1", "a at 4"));
  EXPECT_EQ(Get("a")->progress().done(), 4);
}

}  // namespace
}  // namespace tenure::broker
