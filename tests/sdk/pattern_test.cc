// The examples that docs/patterns.md shows.
#include <absl/strings/str_split.h>
#include <httplib.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

#include "tests/sdk/fixture.h"

namespace tenure::sdk_test {
namespace {

class PatternTest : public SdkTest {
 protected:
  harness::ProcessOptions Options(std::string input = "") const {
    return {.input = std::move(input), .environment = {"TENURE_BROKER=" + broker_.address()}};
  }

  harness::Finished RunExample(std::vector<std::string> command, std::string input = "") const {
    command[0] = harness::ProgramPath("example-" + command[0]);
    return harness::RunToEnd(command, Options(std::move(input)));
  }
};

// Has a page that takes a moment, and one that never answers.
class WebSite {
 public:
  WebSite() {
    server_.Get("/ok", [this](const httplib::Request&, httplib::Response&) {
      if (++open_ > 2) crowded_ = true;
      std::this_thread::sleep_for(50ms);
      --open_;
    });
    server_.Get("/hang",
                [this](const httplib::Request&, httplib::Response&) { over_.wait(false); });
    port_ = server_.bind_to_any_port("127.0.0.1");
    thread_ = std::jthread([this] { server_.listen_after_bind(); });
    WaitUntil("the site is up", [this] { return server_.is_running(); });
  }

  ~WebSite() {
    over_ = true;
    over_.notify_all();
    server_.stop();
  }

  std::string Url(const char* path) const {
    return "http://127.0.0.1:" + std::to_string(port_) + path;
  }
  // Whether it ever had over two requests at once.
  bool crowded() const { return crowded_; }

 private:
  std::atomic<int> open_ = 0;
  std::atomic<bool> crowded_ = false;
  std::atomic<bool> over_ = false;
  httplib::Server server_;
  int port_ = 0;
  std::jthread thread_;
};

TEST_F(PatternTest, TheUrlMonitorRepeatsWithinItsLimitsAndLeavesNothingBehind) {
  const WebSite site;
  const std::string ok = site.Url("/ok");
  const harness::Process monitor({harness::ProgramPath("example-url-monitor"), "1", ok, ok, ok, ok,
                                  site.Url("/gone"), site.Url("/hang")},
                                 Options());
  const std::string answers =
      ok + " 200\n" + ok + " 200\n" + ok + " 200\n" + ok + " 200\n" + site.Url("/gone") + " 404\n";
  const std::string into_the_second_cycle = answers + site.Url("/hang") + " timeout\n" + answers;
  WaitUntil("a second cycle is under way",
            [&] { return monitor.out().size() >= into_the_second_cycle.size(); });
  monitor.Signal(SIGTERM);
  EXPECT_EQ(monitor.Wait(), 0) << monitor.err();
  EXPECT_THAT(monitor.out(), testing::StartsWith(into_the_second_cycle));
  EXPECT_FALSE(site.crowded());
  EXPECT_TRUE(admin_.ListSchedules().value().empty());
  const TaskFilter unfinished = {
      .states = {TaskState::kWaiting, TaskState::kReady, TaskState::kRunning}};
  WaitUntil("no task is left", [&] { return admin_.ListTasks(unfinished)->tasks.empty(); });
}

TEST_F(PatternTest, TheLoanTableIsInOrder) {
  EXPECT_EQ(RunExample({"loan-table"}).out,
            "5 years: 1887\n10 years: 1061\n15 years: 791\n20 years: 660\n25 years: 585\n"
            "30 years: 537\n");
}

TEST_F(PatternTest, AFileIsReadOnceForTwoDependents) {
  const harness::TempFolder folder;
  folder.Write("text", "one two\nthree\n");
  const harness::Finished run = RunExample({"read-once", folder.Path("text")});
  EXPECT_EQ(run.out, "2 lines, 3 words\n");
  EXPECT_THAT(run.err, HasSubstr("reading " + folder.Path("text")));
  EXPECT_EQ(run.err.find("reading "), run.err.rfind("reading "));
  EXPECT_THAT(RunExample({"read-once", folder.Path("none")}).err, HasSubstr("dependency_failed"));
}

TEST_F(PatternTest, TheLineFilterHearsEachMatchAndThenDone) {
  EXPECT_THAT(RunExample({"line-filter", "error"}, "error 1\nfine\nan error\n").out,
              testing::AnyOf("error 1\nan error\ndone\n", "an error\nerror 1\ndone\n"));
}

TEST_F(PatternTest, TheAccountsAddUp) {
  EXPECT_EQ(RunExample({"account"}).out, "alice: 70\noverdraft: not enough money\nbob: 30\n");
}

TEST_F(PatternTest, DatabaseCallsShareFiveConnections) {
  const harness::Finished run = RunExample({"database-calls"});
  EXPECT_THAT(run.out, testing::MatchesRegex("most connections at once: [345]\n"));
  EXPECT_THAT(run.err, HasSubstr("20 of 20\n"));
}

// With every run of white space as one space.
std::string ReadSqueezed(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::string text;
  for (std::string word; file >> word;) text += word + " ";
  return text;
}

TEST(PatternManualTest, EverySnippetIsFromAnExample) {
  const std::filesystem::path root = TENURE_SOURCE_FOLDER;
  std::string examples;
  for (const auto& file : std::filesystem::directory_iterator(root / "examples")) {
    examples += ReadSqueezed(file.path());
  }
  const std::vector<std::string> parts =
      absl::StrSplit(ReadSqueezed(root / "docs/patterns.md"), "```cpp ");
  ASSERT_GT(parts.size(), 6);
  for (size_t i = 1; i < parts.size(); ++i) {
    const std::string snippet = parts[i].substr(0, parts[i].find("```"));
    EXPECT_NE(examples.find(snippet), std::string::npos) << snippet;
  }
}

}  // namespace
}  // namespace tenure::sdk_test
