// The broker as an operator meets it: its flags, namespaces, retention, overload and plain gRPC.
#include <absl/strings/str_replace.h>

#include <cstdlib>
#include <fstream>
#include <future>

#include "proto/limits.h"
#include "proto/time.h"
#include "tests/e2e/fixture.h"
#include "tests/e2e/raw_api.h"

namespace tenure::e2e {
namespace {

using BrokerTest = EndToEnd;

TEST_F(BrokerTest, RefusesAPortInUse) {
  const Finished second = Run({"tenure-broker", "--listen", broker_.address(), "--data", "data"});
  EXPECT_THAT(second, AllOf(Fails(1, broker_.address()), Fails(1, "in use")));
  EXPECT_EQ(Story(Lookup(Submit("a"))), "ready");
}

TEST_F(BrokerTest, RefusesADataFolderInUse) {
  const std::string id = Submit("a");
  const Finished second =
      Run({"tenure-broker", "--listen", "127.0.0.1:0", "--data", broker_.data()});
  EXPECT_THAT(second, AllOf(Fails(1, broker_.data()), Fails(1, "in use")));
  broker_.Start();
  EXPECT_EQ(Story(Lookup(id)), "ready");
}

TEST_F(BrokerTest, RefusesAMalformedDuration) {
  EXPECT_THAT(Shell("tenure-broker --listen 127.0.0.1:0 --data data --retention soon"),
              Fails(2, "\"soon\" is not a duration"));
}

TEST_F(BrokerTest, TakesItsFlagsFromVariablesAndPicksAFreePort) {
  const Process& second =
      Start({"tenure-broker"}, {.environment = {"TENURE_LISTEN=127.0.0.1:0", "TENURE_DATA=data"}});
  const std::string line = second.WaitForLine("listening on 127.0.0.1:");
  const int port = std::stoi(line.substr(line.find("127.0.0.1:") + 10));
  EXPECT_THAT(Shell("test -d data && tenure health --broker 127.0.0.1:" + std::to_string(port)),
              Prints("serving\n"));
}

TEST_F(BrokerTest, NamespacesAreSeparate) {
  StartWorker("echo $TENURE_NAMESPACE", {"--namespace", "other"});
  const std::string id = Submit("here", {.idempotency_key = "key"});

  EXPECT_THAT(Shell("TENURE_NAMESPACE=other tenure run q there --idempotency-key key"),
              Prints("other\n"));
  EXPECT_THAT(Shell("tenure cancel --namespace other " + id), Fails(4, id));
  EXPECT_EQ(Story(Lookup(id)), "ready");
  EXPECT_THAT(Runs(), ElementsAre("there"));
}

TEST_F(BrokerTest, RetentionRemovesSucceededAndCancelledTasksOnly) {
  broker_.Start({"--retention", "2s"});
  StartWorker(R"(exit "$1")");
  const std::string waiting = Submit("0", {.delay = 1h});
  const std::string failed = AwaitEnd(Submit("65")).id;
  const std::string cancelled = Must(client_.Cancel(Submit("0", {.delay = 1h}))).id;
  const TaskInfo succeeded = AwaitEnd(Submit("0", {.idempotency_key = "key"}));

  for (const std::string& id : {cancelled, succeeded.id}) {
    WaitUntil("the task is gone", [&] { return absl::IsNotFound(client_.Lookup(id).status()); });
  }
  EXPECT_LE(succeeded.end_time, std::chrono::system_clock::now() - 2s);
  broker_.Start();
  EXPECT_THAT(Shell("tenure result --wait 1h " + succeeded.id), Fails(4, succeeded.id));
  EXPECT_NE(Submit("0", {.idempotency_key = "key"}), succeeded.id);
  EXPECT_EQ(Story(Lookup(failed)), "failed/permanent_error: failed");
  EXPECT_EQ(Story(Lookup(waiting)), "waiting");
}

TEST_F(BrokerTest, RetentionInBytesRemovesTheOldestResults) {
  broker_.Start({"--retention-bytes", "16MiB"});
  StartWorker("head -c 1048576 /dev/urandom");
  Words ids(48);
  for (std::string& id : ids) id = AwaitEnd(Submit("a")).id;

  WaitUntil("the oldest is gone",
            [&] { return absl::IsNotFound(client_.Lookup(ids[0]).status()); });
  for (size_t i = ids.size() - 12; i < ids.size(); ++i)
    EXPECT_EQ(Lookup(ids[i]).result.size(), kMiB);
}

TEST_F(BrokerTest, ShortOfMemoryRefusesOrHoldsSubmitsAndDropsNothing) {
  broker_.Start({"--backlog-memory", "256KiB"});
  v1::SubmitBatchesRequest request;
  v1::Batch& batch = *request.add_batches();
  for (int i = 0; i < 500; ++i) batch.add_tasks()->set_queue("q");
  uint32_t accepted = 0;
  v1::SubmitBatchesResponse response;
  WaitUntil("a batch is refused", [&] {
    response = Must(RawSubmit(broker_.address(), request));
    if (response.refusals().empty()) accepted += batch.tasks_size();
    return !response.refusals().empty();
  });
  EXPECT_EQ(response.refusals(0).code(), static_cast<int>(absl::StatusCode::kResourceExhausted));
  EXPECT_THAT(response.refusals(0).message(), HasSubstr("memory"));
  ASSERT_GT(accepted, 0);

  ToProto(harness::kPatience, request.mutable_wait_for_room());
  auto held = std::async(std::launch::async, [&] { return RawSubmit(broker_.address(), request); });
  EXPECT_EQ(held.wait_for(200ms), std::future_status::timeout);
  RawWorker worker(broker_.address(), "q");
  for (uint32_t done = 0; done < accepted + batch.tasks_size(); done += batch.tasks_size()) {
    std::vector<v1::Report> reports;
    for (const v1::Lease& lease : worker.Take(batch.tasks_size())) {
      reports.push_back(MakeReport(lease, v1::ATTEMPT_OUTCOME_SUCCEEDED, ""));
    }
    ASSERT_EQ(worker.Report(reports).size(), batch.tasks_size());
  }
  EXPECT_THAT(Must(held.get()).refusals(), IsEmpty());
}

TEST_F(BrokerTest, ShortOfDiskRefusesSubmitsButTakesOutcomesAndCancels) {
  StartWorker("await go; echo done");
  const std::string running = Submit("running");
  const std::string waiting = Submit("waiting", {.delay = 1h});
  AwaitRuns(1);
  broker_.Start({"--min-free-disk", "1000000GiB"});

  EXPECT_THAT(Shell("tenure submit q a --give-up-after 4s"),
              AllOf(Fails(2, "refused"), Fails(2, "disk")));
  Release("go");
  EXPECT_EQ(AwaitEnd(running).result, "done\n");
  EXPECT_EQ(Must(client_.Cancel(waiting)).state, TaskState::kCancelled);
}

// The `sh` blocks of a page, joined.
std::string ShellBlocks(const std::string& path) {
  std::ifstream page(path);
  std::string script;
  bool inside = false;
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("```")) {
      inside = line == "```sh";
    } else if (inside) {
      script += line + "\n";
    }
  }
  return script;
}

TEST_F(BrokerTest, GrpcurlWorksByReflectionAsTheDocsShow) {
  if (Shell("command -v grpcurl").status != 0) {
    const char* ci = std::getenv("CI");
    ASSERT_STRNE(ci, "true") << "grpcurl is not on PATH";
    GTEST_SKIP() << "grpcurl is not on PATH";
  }
  StartCommandWorker({"tr", "a-z", "A-Z"}, {"--queue", "shout"});
  const Finished session =
      Shell("set -e\n" + absl::StrReplaceAll(ShellBlocks(TENURE_DOCS_FOLDER "/grpc.md"),
                                             {{std::string(kDefaultAddress), broker_.address()}}));

  EXPECT_EQ(session.status, 0) << session.err;
  EXPECT_THAT(session.out, AllOf(HasSubstr("tenure.v1.BrokerService\n"), HasSubstr("\"SERVING\""),
                                 HasSubstr("\nHELLO\n"), HasSubstr("\nAGAIN\n"),
                                 HasSubstr("TASK_STATE_CANCELLED"),
                                 HasSubstr("\n2 of 2 succeeded\n"), HasSubstr("\ncancelled: ")));
}

}  // namespace
}  // namespace tenure::e2e
