#include <absl/strings/str_cat.h>

#include <random>

#include "broker/journal/catalog.h"
#include "broker/journal/rows.h"
#include "broker/testing/story.h"

namespace tenure::broker {
namespace {

class Recovery : public Story {
 protected:
  std::string RestartError() {
    try {
      broker_.Restart();
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    return "";
  }

  void Damage(const Write& write) { ASSERT_TRUE(broker_.OpenStore()->Commit({&write, 1}).ok()); }
};

TEST_F(Recovery, RefusesALogWithAGap) {
  for (const char* name : {"a", "b", "c"}) Submit(name);
  Damage(Write::Delete(Table::kLog, LogKey(CommitNumber{2})));
  EXPECT_THAT(RestartError(), HasSubstr("the log is broken at commit 2"));
}

TEST_F(Recovery, RefusesALogThatEndsEarly) {
  for (const char* name : {"a", "b", "c"}) Submit(name);
  Damage(Write::Delete(Table::kLog, LogKey(CommitNumber{3})));
  EXPECT_THAT(RestartError(), HasSubstr("the log is broken at commit 3"));
}

TEST_F(Recovery, RefusesANewerFormat) {
  ASSERT_TRUE(Catalog::Open(broker_.database()).ok());
  ASSERT_TRUE(Catalog::Open(broker_.database()).ok());
  const Write newer = Write::Put(Table::kHeader, "format", absl::StrCat(kFormatVersion + 1));
  ASSERT_TRUE(broker_.database().OpenStore("")->Commit({&newer, 1}).ok());
  EXPECT_THAT(std::string(Catalog::Open(broker_.database()).status().message()),
              HasSubstr("use the newer release"));
}

TEST_F(Recovery, FinishedTasksLeaveNothingInMemoryOrToReplay) {
  v1::SubmitBatchesRequest request;
  for (int i = 0; i < 600; ++i) {
    *request.add_batches()->add_tasks() =
        FromText<v1::NewTask>(absl::StrCat("queue: 'q' payload: '", i, "'"));
  }
  Request(request);
  EXPECT_THAT(Connect("w", {.prefetch = 50}).RunAll(), SizeIs(600));
  Sleep(2s);
  EXPECT_EQ(broker_.loop().context().state.MemoryBytes(), 0);
  EXPECT_EQ(CountRows(Table::kObjects), 0);
  EXPECT_EQ(CountRows(Table::kSpecs), 3);
  Restart();
  EXPECT_EQ(Get("599")->result(), "ok");
}

// Whatever has happened, and whichever checkpoints were due, a restart changes nothing.
class RandomLife : public Story, public ::testing::WithParamInterface<int> {
 protected:
  int Below(int bound) { return static_cast<int>(random_() % bound); }

  void SubmitSome() {
    v1::SubmitBatchesRequest request;
    for (int count = Below(4) == 0 ? 60 : 2; count > 0; --count) {
      names_.push_back(absl::StrCat(names_.size(), std::string(Below(20) == 0 ? 3000 : 0, '.')));
      *request.add_batches()->add_tasks() = FromText<v1::NewTask>(
          absl::StrCat("queue: 'q' payload: '", names_.back(), "' options { priority: ", Below(3),
                       " retry { max_attempts: 2 } delay { seconds: ", Below(2),
                       " } deadline { seconds: ", 1 + Below(60), " } }"));
    }
    Request(request);
  }

  void Work(ScriptedWorker& worker) {
    if (worker.frozen) return;
    if (worker.stream_end()) worker.Connect();
    for (const std::string& task : worker.held()) {
      if (Below(3) == 0) continue;
      worker.Report(task, absl::StrCat("outcome: ", std::array{1, 1, 2, 3, 5, 7}[Below(6)],
                                       " result: '", task, "' error: '", task, "'"));
    }
  }

  std::vector<std::string> Everything() {
    std::vector<std::string> tasks;
    tasks.reserve(names_.size());
    for (const std::string& name : names_) tasks.push_back(Get(name).value().SerializeAsString());
    return tasks;
  }

  std::mt19937 random_{static_cast<unsigned>(GetParam())};
  std::vector<std::string> names_;
};

TEST_P(RandomLife, LooksTheSameAfterEachRestart) {
  const std::array workers = {&Connect("w1", {.slots = 2, .prefetch = 20}), &Connect("w2")};
  SubmitSome();
  for (int step = 1; step <= 200; ++step) {
    ScriptedWorker& worker = *workers[Below(2)];
    const int action = Below(10);
    if (action < 2) SubmitSome();
    if (action == 2) Cancel(names_[Below(static_cast<int>(names_.size()))]);
    if (action == 3) Sleep(Below(8) == 0 ? 11s : Duration(Below(900'000)));
    if (action == 4) worker.frozen = Below(3) == 0;
    if (action > 4) Work(worker);
    if (step % 50 != 0) continue;
    const std::vector<std::string> before = Everything();
    broker_.Restart();
    ASSERT_TRUE(Everything() == before) << "at step " << step;
    for (ScriptedWorker* each : workers) each->Connect();
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomLife, ::testing::Range(1, 9));

}  // namespace
}  // namespace tenure::broker
