// What every end-to-end test starts with: a real broker, a client, and ways to run the programs.
#ifndef TENURE_TESTS_E2E_FIXTURE_H_
#define TENURE_TESTS_E2E_FIXTURE_H_

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <deque>
#include <ostream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "tenure/admin.h"
#include "tenure/client.h"
#include "tests/harness/broker.h"
#include "tests/harness/process.h"
#include "tests/harness/temp_folder.h"
#include "tests/harness/wait.h"

namespace tenure::harness {

void PrintTo(const Finished& finished, std::ostream* out);

}  // namespace tenure::harness

namespace tenure::e2e {

using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)
using harness::Finished;
using harness::Process;
using harness::WaitUntil;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

using Words = std::vector<std::string>;

// The value, or an exception that fails the test.
template <typename Value>
Value Must(absl::StatusOr<Value> value) {
  if (!value.ok()) throw std::runtime_error(value.status().ToString());
  return *std::move(value);
}

// The lines of `text` that are not empty.
Words Lines(const std::string& text);

// The state, the reason if any, and each attempt's outcome: "failed/timeout: lost timed_out".
std::string Story(const TaskInfo& task);

// A program that exited with 0 and printed exactly `out`.
::testing::Matcher<Finished> Prints(const std::string& out);
// A program that exited with `status`, and whose standard error names `cause`.
::testing::Matcher<Finished> Fails(int status, const std::string& cause);

// Workers serve the queue "q", and Submit uses it.
class EndToEnd : public ::testing::Test {
 protected:
  // Shows the programs' logs if the test failed.
  void TearDown() override;

  // A client that waits out anything that a test does to the broker.
  static ClientOptions PatientClient(const std::string& address);

  // Starts a program, and keeps it until the test ends. The build's programs are on its PATH, and
  // use this test's broker.
  Process& Start(const Words& command, harness::ProcessOptions options = {});
  Finished Run(const Words& command, const std::string& input = "");
  // Runs a script in bash, in `folder_`, with pipefail.
  Finished Shell(const std::string& script, const std::string& input = "");
  // Runs a script that must succeed, and returns its output less the last newline.
  std::string Output(const std::string& script);
  // Repeats a script until it prints `out`.
  void AwaitPrints(const std::string& script, const std::string& out);

  Process& StartCommandWorker(const Words& command, const Words& flags = {});
  // A worker that runs `script` in sh, in `folder_`, with the payload as $1. The script may call
  // `await NAME`, which blocks until the test calls Release(NAME). Runs lists every start.
  Process& StartWorker(const std::string& script, const Words& flags = {});
  void Release(const std::string& name) const { folder_.Write(name, ""); }
  // The payloads of the scripts started so far, in order.
  Words Runs() const { return Lines(folder_.Read("runs")); }
  void AwaitRuns(size_t count) const;
  // Waits for a script to write a line to a file of `folder_`, and returns it.
  std::string AwaitFile(const std::string& name) const;
  // Waits for the death of the process whose ID a script wrote to a file.
  void AwaitDeath(const std::string& pid_file) const;

  std::string Submit(const std::string& payload, const TaskOptions& options = {});
  TaskInfo Lookup(const std::string& id) { return Must(client_.Lookup(id)); }
  TaskInfo AwaitEnd(const std::string& id);
  void AwaitStory(const std::string& id, const std::string& story);
  // Every task that matches, as Admin::ListTasks gives it.
  std::vector<TaskInfo> ListAll(const TaskFilter& filter = {}) const;

  harness::TempFolder folder_;
  harness::Broker broker_;
  Client client_{PatientClient(broker_.address())};
  Admin admin_{client_};

 private:
  std::deque<Process> processes_;
};

}  // namespace tenure::e2e

#endif  // TENURE_TESTS_E2E_FIXTURE_H_
