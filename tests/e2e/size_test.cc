// Payloads, results and error texts at their limits, and just over.
#include "proto/limits.h"
#include "tests/e2e/fixture.h"
#include "tests/e2e/raw_api.h"

namespace tenure::e2e {
namespace {

using SizeTest = EndToEnd;

auto NamesSizeAndLimit(size_t limit) {
  return AllOf(HasSubstr(std::to_string(limit + 1)), HasSubstr(std::to_string(limit)));
}

TEST_F(SizeTest, LargestPayloadsAndResultsPassThoughNoMessageHoldsThemAll) {
  StartCommandWorker({"cat"}, {"--slots", "4"});
  std::vector<Task> tasks;
  for (char fill = 0; fill < 4; ++fill) {
    tasks.push_back(client_.Submit("q", std::string(kMaxPayloadBytes, fill)));
    tasks.back().Watch();
  }
  for (char fill = 0; fill < 4; ++fill) {
    EXPECT_TRUE(Must(tasks[fill].Result()) == std::string(kMaxResultBytes, fill));
  }
}

TEST_F(SizeTest, CliRefusesAnOversizePayload) {
  const Finished submit = Shell("tenure submit q -", std::string(kMaxPayloadBytes + 1, 'x'));
  EXPECT_THAT(submit, Fails(2, "payload"));
  EXPECT_THAT(submit.err, NamesSizeAndLimit(kMaxPayloadBytes));
  EXPECT_THAT(Shell("tenure run q - < /dev/zero"), Fails(2, "over the limit of 16777216"));
}

TEST_F(SizeTest, BrokerRefusesAnOversizePayloadAndKeepsItsNeighbours) {
  v1::SubmitBatchesRequest request;
  for (const size_t bytes : {size_t{1}, kMaxPayloadBytes + 1, size_t{1}}) {
    v1::NewTask& task = *request.add_batches()->add_tasks();
    task.set_queue("q");
    task.set_payload(std::string(bytes, 'x'));
  }
  const v1::SubmitBatchesResponse response = Must(RawSubmit(broker_.address(), request));

  ASSERT_THAT(response.task_ids(), ElementsAre(Not(IsEmpty()), IsEmpty(), Not(IsEmpty())));
  ASSERT_EQ(response.refusals_size(), 1);
  EXPECT_THAT(response.refusals(0).message(), NamesSizeAndLimit(kMaxPayloadBytes));
  EXPECT_EQ(Story(Lookup(response.task_ids(2))), "ready");
}

TEST_F(SizeTest, BrokerFailsAnOversizeResultForGoodAndKeepsItsNeighbour) {
  const std::string large = Submit("large");
  const std::string small = Submit("small");
  RawWorker worker(broker_.address(), "q");
  const std::vector<v1::Lease> leases = worker.Take(2);
  worker.Report({MakeReport(leases.at(0), v1::ATTEMPT_OUTCOME_SUCCEEDED,
                            std::string(kMaxResultBytes + 1, 'x')),
                 MakeReport(leases.at(1), v1::ATTEMPT_OUTCOME_SUCCEEDED, "fine")});

  const TaskInfo task = AwaitEnd(large);
  EXPECT_EQ(Story(task), "failed/permanent_error: failed");
  EXPECT_THAT(task.error, NamesSizeAndLimit(kMaxResultBytes));
  EXPECT_EQ(AwaitEnd(small).result, "fine");
}

TEST_F(SizeTest, BrokerCutsAndCleansAnOversizeErrorText) {
  const std::string id = Submit("a", {.retry = {.max_attempts = 1}});
  RawWorker worker(broker_.address(), "q");
  worker.Report({MakeReport(worker.Take(1).at(0), v1::ATTEMPT_OUTCOME_FAILED,
                            "<\xff" + std::string(kMaxErrorBytes - 2, 'x') + ">")});

  const std::string error = AwaitEnd(id).error;
  EXPECT_LE(error.size(), kMaxErrorBytes);
  EXPECT_THAT(error, AllOf(::testing::StartsWith("<?x"), NamesSizeAndLimit(kMaxErrorBytes),
                           ::testing::EndsWith("x>")));
}

TEST_F(SizeTest, CommandThatWritesTooMuchFailsForGood) {
  StartWorker(R"(case $1 in endless) yes ;; *) head -c "$1" /dev/zero ;; esac)");
  const TaskInfo just_over = AwaitEnd(Submit(std::to_string(kMaxResultBytes + 1)));
  EXPECT_EQ(Story(just_over), "failed/permanent_error: failed");
  EXPECT_THAT(just_over.error, NamesSizeAndLimit(kMaxResultBytes));
  EXPECT_EQ(Story(AwaitEnd(Submit("endless"))), "failed/permanent_error: failed");
  EXPECT_EQ(AwaitEnd(Submit("3")).result, std::string(3, '\0'));
}

TEST_F(SizeTest, CommandsErrorTextKeepsTheTailOfStandardError) {
  StartWorker("head -c 20000000 /dev/zero >&2; printf end >&2; exit 65");
  const std::string error = AwaitEnd(Submit("a")).error;
  EXPECT_LE(error.size(), kMaxErrorBytes);
  EXPECT_THAT(error, AllOf(HasSubstr("20000003 bytes"), HasSubstr(std::to_string(kMaxErrorBytes)),
                           ::testing::EndsWith("end")));
}

TEST_F(SizeTest, MapGoesOnPastAnOversizeLine) {
  StartCommandWorker({"cat"});
  const Finished map =
      Shell("tenure map q", "a\n" + std::string(kMaxPayloadBytes + 1, 'x') + "\nc\n");
  EXPECT_THAT(map, Fails(1, "line 2: payload"));
  EXPECT_THAT(map.err, NamesSizeAndLimit(kMaxPayloadBytes));
  EXPECT_EQ(map.out, "a\nc\n");
}

TEST_F(SizeTest, SubmitLinesStopsAtAnOversizeLine) {
  const Finished submit =
      Shell("tenure submit q --lines", "a\n" + std::string(kMaxPayloadBytes + 1, 'x') + "\nc\n");
  EXPECT_THAT(submit, Fails(2, "line 2: payload"));
  EXPECT_EQ(Lines(submit.out).size(), 1);
}

}  // namespace
}  // namespace tenure::e2e
