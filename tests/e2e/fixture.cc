#include "tests/e2e/fixture.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <cstdlib>
#include <fstream>
#include <iostream>

namespace tenure::harness {

void PrintTo(const Finished& finished, std::ostream* out) {
  constexpr size_t kShownBytes = 2000;
  *out << "exit status " << finished.status << "\nstdout: " << finished.out.substr(0, kShownBytes)
       << "\nstderr: " << finished.err.substr(0, kShownBytes);
}

}  // namespace tenure::harness

namespace tenure::e2e {

using ::testing::Field;

Words Lines(const std::string& text) { return absl::StrSplit(text, '\n', absl::SkipEmpty()); }

std::string Story(const TaskInfo& task) {
  std::string story = Name(task.state);
  if (task.reason != EndReason::kNone) absl::StrAppend(&story, "/", Name(task.reason));
  if (!task.attempts.empty()) story += ":";
  for (const Attempt& attempt : task.attempts) absl::StrAppend(&story, " ", Name(attempt.outcome));
  return story;
}

::testing::Matcher<Finished> Prints(const std::string& out) {
  return AllOf(Field("status", &Finished::status, 0), Field("out", &Finished::out, out));
}

::testing::Matcher<Finished> Fails(int status, const std::string& cause) {
  return AllOf(Field("status", &Finished::status, status),
               Field("err", &Finished::err, HasSubstr(cause)));
}

void EndToEnd::TearDown() {
  if (!HasFailure()) return;
  std::cerr << "--- broker\n" << broker_.process().err();
  for (const Process& process : processes_) {
    std::cerr << "--- process " << process.pid() << "\n" << process.err().substr(0, 4000);
  }
}

ClientOptions EndToEnd::PatientClient(const std::string& address) {
  return {.connection = {.brokers = address, .namespace_name = "default"},
          .give_up_after = harness::kPatience,
          .connect_timeout = harness::kPatience};
}

Process& EndToEnd::Start(const Words& command, harness::ProcessOptions options) {
  options.environment.push_back("TENURE_BROKER=" + broker_.address());
  Words in_folder = {"env", "--chdir", folder_.path(),
                     absl::StrCat("PATH=", harness::ProgramPath(""), ":", std::getenv("PATH"))};
  in_folder.insert(in_folder.end(), command.begin(), command.end());
  return processes_.emplace_back(in_folder, options);
}

Finished EndToEnd::Run(const Words& command, const std::string& input) {
  const Process& process = Start(command, {.input = input});
  const int status = process.Wait();
  return {.status = status, .out = process.out(), .err = process.err()};
}

Finished EndToEnd::Shell(const std::string& script, const std::string& input) {
  return Run({"bash", "-o", "pipefail", "-c", script}, input);
}

std::string EndToEnd::Output(const std::string& script) {
  Finished finished = Shell("set -e\n" + script);
  if (finished.status != 0)
    throw std::runtime_error(script + ": " + ::testing::PrintToString(finished));
  if (finished.out.ends_with('\n')) finished.out.pop_back();
  return finished.out;
}

void EndToEnd::AwaitPrints(const std::string& script, const std::string& out) {
  WaitUntil(script + " prints " + out, [&] {
    const bool printed = Shell(script).out == out;
    processes_.pop_back();  // Or a long wait would use up the descriptors.
    return printed;
  });
}

Process& EndToEnd::StartCommandWorker(const Words& command, const Words& flags) {
  Words words = {"tenure-worker", "--queue", "q"};
  words.insert(words.end(), flags.begin(), flags.end());
  words.emplace_back("--");
  words.insert(words.end(), command.begin(), command.end());
  return Start(words);
}

Process& EndToEnd::StartWorker(const std::string& script, const Words& flags) {
  const std::string prelude = R"(
    await() { until [ -e "$1" ]; do sleep 0.02; done; }
    printf '%s\n' "$1" >> runs
  )";
  return StartCommandWorker({"sh", "-c", prelude + script, "sh", "{}"}, flags);
}

void EndToEnd::AwaitRuns(size_t count) const {
  WaitUntil(absl::StrCat(count, " commands have started"), [&] { return Runs().size() >= count; });
}

std::string EndToEnd::AwaitFile(const std::string& name) const {
  std::string text;
  WaitUntil(name + " is written", [&] {
    text = folder_.Read(name);
    return text.ends_with('\n');
  });
  return text.substr(0, text.find('\n'));
}

void EndToEnd::AwaitDeath(const std::string& pid_file) const {
  const std::string path = "/proc/" + AwaitFile(pid_file) + "/stat";
  WaitUntil("the process in " + pid_file + " dies", [&] {
    std::string stat;
    std::getline(std::ifstream(path), stat);
    // An orphan stays a zombie for as long as init leaves it.
    return stat.empty() || stat.find(") Z ") != std::string::npos;
  });
}

std::string EndToEnd::Submit(const std::string& payload, const TaskOptions& options) {
  return Must(client_.Submit("q", payload, options).Id());
}

TaskInfo EndToEnd::AwaitEnd(const std::string& id) {
  TaskInfo task = Must(client_.Lookup(id, {.wait = harness::kPatience}));
  if (!task.ended()) throw std::runtime_error("the task is still " + Story(task));
  return task;
}

void EndToEnd::AwaitStory(const std::string& id, const std::string& story) {
  WaitUntil("the task is \"" + story + "\"", [&] { return Story(Lookup(id)) == story; });
}

std::vector<TaskInfo> EndToEnd::ListAll(const TaskFilter& filter) const {
  std::vector<TaskInfo> tasks;
  TaskPage page;
  do {
    page = Must(admin_.ListTasks(filter, {.limit = 1000, .cursor = page.cursor}));
    tasks.insert(tasks.end(), page.tasks.begin(), page.tasks.end());
  } while (!page.cursor.empty());
  return tasks;
}

}  // namespace tenure::e2e
