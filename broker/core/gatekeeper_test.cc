
#include "broker/testing/story.h"

namespace tenure::broker {
namespace {

class Limits : public Story {
 protected:
  void SetLimit(const std::string& name, const std::string& settings, const std::string& key = "") {
    ASSERT_TRUE(TENURE_CALL(UpdateLimit, "name { name: '" + name + "' key: '" + key +
                                             "' } settings {" + settings + "}")
                    .ok());
  }
  void SetQueue(const std::string& name, const std::string& settings) {
    ASSERT_TRUE(TENURE_CALL(UpdateQueue, "name: '" + name + "' settings {" + settings + "}").ok());
  }
  static std::string Use(const std::string& name, const std::string& key = "", int weight = 1) {
    return "options { limits { name: '" + name + "' key: '" + key +
           "' weight: " + std::to_string(weight) + " } }";
  }
  v1::Limit Figures() { return TENURE_CALL(ListLimits, "")->limits(0); }

  // How many tasks the workers start in that time.
  size_t StartsIn(Duration time, const std::vector<ScriptedWorker*>& workers) {
    size_t starts = 0;
    for (Duration passed{}; passed <= time; passed += 10ms) {
      if (passed > Duration()) Sleep(10ms);
      for (ScriptedWorker* worker : workers) starts += worker->RunAll().size();
    }
    return starts;
  }
};

TEST_F(Limits, ASemaphoreBoundsTheLeasesOfAllWorkersThroughARestart) {
  SetLimit("db", "concurrency: 2");
  SubmitMany("t", 4, Use("db"));
  Submit("free");
  auto& first = Connect("first", {.slots = 3, .prefetch = 10});
  auto& second = Connect("second", {.slots = 3});
  EXPECT_THAT(first.held(), ElementsAre("t1", "t2", "free"));
  EXPECT_TRUE(first.lease("t1").exclusive());
  EXPECT_FALSE(first.lease("free").exclusive());
  Restart();
  EXPECT_THAT(second.held(), IsEmpty());
  EXPECT_EQ(Figures().in_use(), 2);
  EXPECT_EQ(Figures().waiting(), 2);
  first.Succeed("t1");
  EXPECT_THAT(second.held(), ElementsAre("t3"));
}

TEST_F(Limits, UnitsStayTakenUntilACancelledHandlerStops) {
  SetLimit("db", "concurrency: 1");
  SubmitMany("t", 2, Use("db"));
  auto& worker = Connect("w", {.slots = 2});
  Cancel("t1");
  Restart();
  EXPECT_THAT(worker.held(), ElementsAre("t1"));
  worker.Report("t1", "outcome: ATTEMPT_OUTCOME_STOPPED");
  EXPECT_THAT(worker.held(), ElementsAre("t2"));
}

TEST_F(Limits, AHeavyTaskIsNotPassedByLightOnes) {
  SetLimit("db", "concurrency: 3");
  Submit("light 1", Use("db"));
  Submit("heavy", Use("db", "", 3));
  Submit("light 2", Use("db"));
  auto& worker = Connect("w", {.slots = 9});
  EXPECT_THAT(worker.held(), ElementsAre("light 1"));
  worker.Succeed("light 1");
  EXPECT_THAT(worker.held(), ElementsAre("heavy"));
}

TEST_F(Limits, AtAGateTasksGoByPriorityAndThenTakeTurns) {
  SetLimit("db", "concurrency: 1");
  SubmitMany("big", 9, "fairness_key: 'big' " + Use("db"));
  auto& worker = Connect("w", {.slots = 2});
  Submit("small", "fairness_key: 'small' " + Use("db"));
  Submit("urgent", "options { priority: 1 limits { name: 'db' } }");
  const std::vector<std::string> order = worker.RunAll();
  EXPECT_EQ(order[1], "urgent");
  EXPECT_THAT(std::vector(&order[2], &order[4]), UnorderedElementsAre("big2", "small"));
}

TEST_F(Limits, TwoSemaphoresInEitherOrderDoNotDeadlock) {
  SetLimit("a", "concurrency: 1");
  SetLimit("b", "concurrency: 1");
  Submit("b only", Use("b"));
  SubmitMany("ab", 2, "options { limits { name: 'a' } limits { name: 'b' } }");
  SubmitMany("ba", 2, "options { limits { name: 'b' } limits { name: 'a' } }");
  EXPECT_THAT(Connect("w", {.slots = 9}).RunAll(),
              ElementsAre("b only", "ab1", "ab2", "ba1", "ba2"));
}

TEST_F(Limits, EachKeyHasItsOwnLimitWhichCanBeOverriddenOrPaused) {
  SetLimit("host", "concurrency: 1");
  SetLimit("host", "concurrency: 2", "wide");
  SetLimit("host", "paused: true", "down");
  for (const char* host : {"down", "plain", "wide"}) SubmitMany(host, 3, Use("host", host));
  Restart();
  auto& worker = Connect("w", {.slots = 9});
  EXPECT_THAT(worker.held(), ElementsAre("plain1", "wide1", "wide2"));
  SetLimit("host", "paused: false", "down");
  EXPECT_THAT(worker.held(), ElementsAre("plain1", "wide1", "wide2", "down1"));
}

TEST_F(Limits, ChangesTakeEffectOnWaitingTasks) {
  SetLimit("db", "concurrency: 1");
  SubmitMany("t", 6, Use("db"));
  auto& worker = Connect("w", {.slots = 9});
  SetLimit("db", "concurrency: 3");
  EXPECT_THAT(worker.held(), SizeIs(3));
  SetLimit("db", "concurrency: 1");
  worker.Succeed("t1");
  worker.Succeed("t2");
  EXPECT_THAT(worker.held(), ElementsAre("t3"));
  EXPECT_TRUE(TENURE_CALL(DeleteLimit, "name { name: 'db' }")->deleted());
  EXPECT_THAT(worker.held(), SizeIs(4));
}

TEST_F(Limits, AnUnknownNameOrAnImpossibleWeightIsRefused) {
  SetLimit("db", "concurrency: 2");
  EXPECT_THAT(Refusal(Use("bd")), HasSubstr("there is no limit \"bd\""));
  EXPECT_THAT(Refusal(Use("db", "", 3)), HasSubstr("can never fit"));
}

TEST_F(Limits, AQueueThatCannotRunKeepsNoUnitsFromOthers) {
  SetLimit("db", "concurrency: 2");
  Submit("no worker", "queue: 'idle' " + Use("db"));
  SubmitMany("b", 2, "queue: 'b' " + Use("db"));
  auto& b = Connect("b", {.queues = {"b"}, .slots = 2});
  SubmitMany("a", 5, "queue: 'a' " + Use("db"));
  auto& a = Connect("a", {.queues = {"a"}});
  SubmitMany("later", 2, "queue: 'b' " + Use("db"));
  b.Succeed("b1");
  b.Succeed("b2");
  EXPECT_THAT(a.held(), ElementsAre("a1"));
  EXPECT_THAT(b.RunAll(), ElementsAre("later1", "later2"));
  EXPECT_THAT(a.RunAll(), SizeIs(5));
}

TEST_F(Limits, TenASecondMeansTenPlusTheBurstWithOneWorkerOrEight) {
  SetLimit("api", "rate { count: 10 burst: 3 }");
  SubmitMany("t", 100, Use("api"));
  std::vector workers = {&Connect("w0", {.prefetch = 50})};
  EXPECT_EQ(StartsIn(2s, workers), 23);
  for (int i = 1; i < 8; ++i)
    workers.push_back(&Connect("w" + std::to_string(i), {.prefetch = 50}));
  EXPECT_EQ(StartsIn(2s, workers), 20);
}

TEST_F(Limits, TokensAreNotSavedUpBehindABusyWorker) {
  SetLimit("api", "rate { count: 10 }");
  SubmitMany("t", 50, Use("api"));
  auto& worker = Connect("w", {.slots = 4, .prefetch = 50});
  Sleep(5s);
  EXPECT_THAT(worker.held(), SizeIs(4));
  EXPECT_THAT(worker.RunAll(), SizeIs(5));
}

TEST_F(Limits, NeitherARestartNorAClockStepNorAnIdleKeyMintsTokens) {
  SetLimit("api", "rate { count: 1 per { seconds: 60 } burst: 2 }");
  auto& worker = Connect("w");
  SubmitMany("first", 2, Use("api", "k"));
  EXPECT_THAT(worker.RunAll(), SizeIs(2));
  Sleep(5s);
  SubmitMany("later", 2, Use("api", "k"));
  broker_.StepWallClock(1h);
  EXPECT_THAT(worker.RunAll(), IsEmpty());
  Restart();
  Sleep(59s);
  EXPECT_THAT(worker.RunAll(), IsEmpty());
  Sleep(2s);
  EXPECT_THAT(worker.RunAll(), SizeIs(1));
}

TEST_F(Limits, AQueueHasItsOwnConcurrencyRateAndPause) {
  SetQueue("q", "concurrency: 2 paused: true");
  SubmitMany("t", 40);
  Restart();
  auto& worker = Connect("w", {.slots = 9});
  EXPECT_THAT(worker.held(), IsEmpty());
  SetQueue("q", "paused: false");
  EXPECT_THAT(worker.held(), ElementsAre("t1", "t2"));
  SetQueue("q", "rate { count: 5 }");
  EXPECT_EQ(StartsIn(2s, {&worker}), 2 + 1 + 10);
}

TEST_F(Limits, AQueuesDefaultsFillInWhatATaskLeavesUnset) {
  SetLimit("db", "concurrency: 1");
  SetQueue("q", R"(defaults { priority: 5 timeout { nanos: 5000 } retry { max_attempts: 1 }
                              limits { name: 'db' } })");
  Restart();
  Submit("own", "options { priority: 0 timeout { seconds: 7 } }");
  Submit("plain");
  auto& worker = Connect("w", {.slots = 2});
  EXPECT_THAT(worker.held(), ElementsAre("plain"));
  worker.Fail("plain");
  EXPECT_EQ(Status("plain"), "failed: error [failed]");
  EXPECT_EQ(FromProto(worker.lease("own").timeout()), 7s);
}

TEST_F(Limits, AQueueWhoseWorkersAreBusyKeepsNoTokenFromOthers) {
  SetLimit("api", "rate { count: 10 }");
  SubmitMany("a", 3, "queue: 'a' " + Use("api"));
  Submit("slow", "queue: 'a'");
  auto& a = Connect("a", {.queues = {"a"}, .prefetch = 5});
  a.Succeed("a1");
  EXPECT_THAT(a.held(), ElementsAre("slow"));
  SubmitMany("b", 20, "queue: 'b' " + Use("api"));
  EXPECT_EQ(StartsIn(2s, {&Connect("b", {.queues = {"b"}})}), 20);
  EXPECT_EQ(StartsIn(1s, {&a}), 3);
}

TEST_F(Limits, AQueueAtItsConcurrencyKeepsNoUnitFromAChild) {
  SetLimit("db", "concurrency: 1");
  SetQueue("a", "concurrency: 1");
  Submit("holder", "queue: 'b' " + Use("db"));
  auto& worker = Connect("w", {.queues = {"a", "b"}, .slots = 9});
  Submit("blocked", "queue: 'a' " + Use("db"));
  Submit("parent", "queue: 'a'");
  worker.Succeed("holder");
  Request("batches { " + ParentText(worker, "parent") + " tasks { queue: 'b' payload: 'child' " +
          Use("db") + " } }");
  worker.Succeed("child");
  EXPECT_THAT(worker.RunAll(), ElementsAre("parent", "blocked"));
}

TEST_F(Limits, AQueueGoesOnWhenTheLimitInItsDefaultsIsDeleted) {
  SetLimit("db", "concurrency: 1");
  SetQueue("q", "defaults { limits { name: 'db' } }");
  EXPECT_TRUE(TENURE_CALL(DeleteLimit, "name { name: 'db' }")->deleted());
  SubmitMany("t", 2);
  EXPECT_THAT(Connect("w", {.slots = 2}).held(), SizeIs(2));
}

}  // namespace
}  // namespace tenure::broker
