// Random lives with every feature at once, checked from outside after each step.
#include <absl/strings/str_cat.h>

#include <random>

#include "broker/testing/story.h"

namespace tenure::broker {
namespace {

class RandomPatterns : public Story, public ::testing::WithParamInterface<int> {
 protected:
  static constexpr uint64_t kConcurrency = 3;

  int Below(size_t bound) { return static_cast<int>(random_() % bound); }
  std::string Maybe(int one_in, const std::string& text) { return Below(one_in) == 0 ? text : ""; }
  const std::string& AnyTask() { return names_[Below(names_.size())]; }

  std::string RandomTask(const std::string& name) {
    return absl::StrCat("queue: 'q", Below(2), "' payload: '", name, "' ",
                        Maybe(3, absl::StrCat("mailbox: 'm", Below(2), "' ")),
                        Maybe(3, absl::StrCat("fairness_key: 'f", Below(3), "' ")),
                        names_.empty() ? "" : Maybe(4, "after { task_id: <" + AnyTask() + "> } "),
                        Maybe(2, "run_regardless: true "), "options { priority: ", Below(2),
                        " retry { max_attempts: 2 } ", Maybe(6, "delay { seconds: 1 } "),
                        Maybe(6, "deadline { seconds: 9 } "),
                        Maybe(2, absl::StrCat("limits { name: 'a' key: '", Below(2),
                                              "' weight: ", 1 + Below(3), " } ")),
                        Maybe(3, "limits { name: 'b' } "), "}");
  }

  void SubmitOne(ScriptedWorker& worker) {
    const std::string name = absl::StrCat("t", ++submits_);
    const std::vector<std::string> held = worker.held();
    const std::string parent = held.empty() ? "" : Maybe(3, ParentText(worker, held.front()));
    const std::string group =
        parent.empty() ? Maybe(2, absl::StrCat(" group: 'g", groups_ - Below(2), "'")) : "";
    const auto answer =
        Request(absl::StrCat("batches { ", parent, " tasks { ", RandomTask(name), group, " } }"));
    if (answer->value()->refusals().empty()) names_.push_back(name);
  }

  void Work(ScriptedWorker& worker) {
    if (worker.frozen) return;
    if (worker.stream_end()) worker.Connect();
    for (const std::string& task : worker.held()) {
      if (Below(3) > 0)
        worker.Report(task, absl::StrCat("outcome: ", std::array{1, 1, 1, 2, 3, 5, 7}[Below(7)]));
    }
  }

  void Operate() {
    const int action = Below(8);
    if (action == 0) Cancel(AnyTask());
    if (action == 1) Change("REDRIVE", "");
    if (action == 2) Change("PURGE", "task_ids: <" + AnyTask() + ">");
    if (action == 3) TENURE_START(CancelGroup, absl::StrCat("name: 'g", groups_ - Below(3), "'"));
    if (action == 4) NewGroup();
    if (action == 5) SetPaused(Below(2) == 0);
    if (action == 6) Restart();
  }

  void NewGroup() {
    const std::string parent = Maybe(2, absl::StrCat("parent_group: 'g", groups_, "'"));
    TENURE_START(CreateGroup, absl::StrCat("name: 'g", ++groups_, "' ", parent));
  }

  void SetPaused(bool paused) {
    TENURE_START(UpdateQueue, absl::StrCat("name: 'q0' settings { concurrency: 4 paused: ",
                                           paused ? "true" : "false", " }"));
  }

  std::vector<v1::Task> AllTasks() {
    const auto page = TENURE_CALL(ListTasks, "limit: 1000").value();
    return {page.tasks().begin(), page.tasks().end()};
  }

  void CheckInvariants() {
    std::map<std::string, uint64_t> units;
    std::map<std::string, int> mailboxes;
    std::map<std::pair<std::string, v1::TaskState>, uint64_t> states;
    for (const v1::Task& task : AllTasks()) {
      const bool leased = !task.attempts().empty() && !task.attempts().rbegin()->has_end_time();
      if (!leased || !IsFinal(task.state())) ++states[{task.queue(), task.state()}];
      if (!leased) continue;
      ASSERT_TRUE(task.mailbox().empty() || ++mailboxes[task.mailbox()] == 1);
      for (const v1::LimitUse& use : task.options().limits())
        units[use.name() + use.key()] += std::max(use.weight(), 1U);
    }
    const auto limits = TENURE_CALL(ListLimits, "").value();
    for (const v1::Limit& limit : limits.limits()) {
      ASSERT_EQ(limit.in_use(), units[limit.name().name() + limit.name().key()]);
      ASSERT_LE(limit.in_use() + limit.reserved(), kConcurrency);
    }
    const auto queues = TENURE_CALL(ListQueues, "").value();
    for (const v1::Queue& queue : queues.queues()) {
      const std::array figures = {queue.waiting(),   queue.ready(),  queue.running(),
                                  queue.succeeded(), queue.failed(), queue.cancelled()};
      for (size_t i = 0; i < figures.size(); ++i) {
        ASSERT_EQ(figures[i], (states[{queue.name(), static_cast<v1::TaskState>(i + 1)}]))
            << "state " << i + 1;
      }
    }
  }

  std::mt19937 random_{static_cast<unsigned>(GetParam())};
  std::vector<std::string> names_;
  int submits_ = 0;
  int groups_ = 0;
};

TEST_P(RandomPatterns, KeepTheirLimitsAndAllEndInTheEnd) {
  ASSERT_TRUE(
      TENURE_CALL(UpdateLimit,
                  "name { name: 'a' } settings { concurrency: 3 rate { count: 20 burst: 4 } }")
          .ok());
  ASSERT_TRUE(TENURE_CALL(UpdateLimit, "name { name: 'b' } settings { concurrency: 3 }").ok());
  const std::array workers = {&Connect("w1", {.queues = {"q0", "q1"}, .slots = 2, .prefetch = 3}),
                              &Connect("w2", {.queues = {"q1"}})};
  while (names_.empty()) SubmitOne(*workers[0]);
  for (int step = 0; step < 300; ++step) {
    ScriptedWorker& worker = *workers[Below(2)];
    const int action = Below(16);
    if (action < 6) SubmitOne(worker);
    if (action == 6 || action == 7) Operate();
    if (action == 8) Sleep(Below(8) == 0 ? 11s : Duration(Below(900'000)));
    if (action == 9 && Below(3) == 0) worker.frozen = true;
    if (action == 10 && std::exchange(worker.frozen, false)) worker.Connect();
    if (action > 10) Work(worker);
    ASSERT_NO_FATAL_FAILURE(CheckInvariants()) << "at step " << step;
  }

  SetPaused(false);
  for (int group = 1; group <= groups_; ++group)
    TENURE_START(SealGroup, absl::StrCat("name: 'g", group, "'"));
  for (ScriptedWorker* worker : workers) {
    worker->frozen = false;
    worker->Connect();
  }
  for (int second = 0; second < 100; ++second) {
    for (ScriptedWorker* worker : workers) worker->RunAll();
    Sleep(1s);
  }
  for (const v1::Task& task : AllTasks()) EXPECT_TRUE(IsFinal(task.state())) << task.DebugString();
  EXPECT_THAT(TENURE_CALL(ListLimits, "")->limits(), SizeIs(2));
  EXPECT_THAT(*broker_.loop().context().engine.groups().Incomplete(), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomPatterns, ::testing::Range(1, 25));

}  // namespace
}  // namespace tenure::broker
