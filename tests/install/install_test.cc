#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "tests/harness/broker.h"
#include "tests/harness/process.h"
#include "tests/harness/temp_folder.h"

namespace tenure {
namespace {

testing::AssertionResult Succeeds(const std::vector<std::string>& command) {
  const harness::Finished finished = harness::RunToEnd(command);
  if (finished.status == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure() << finished.out << finished.err;
}

TEST(Install, AnOutsideProjectFindsThePackageAndRunsAJob) {
  const harness::TempFolder folder;
  ASSERT_TRUE(Succeeds({CMAKE, "--install", BUILD_FOLDER, "--prefix", folder.Path("installed")}));
  // A package that names its own path would break here.
  const std::string prefix = folder.Path("moved");
  std::filesystem::rename(folder.Path("installed"), prefix);
  for (const char* program : {"tenure", "tenure-broker", "tenure-worker"}) {
    EXPECT_TRUE(Succeeds({prefix + "/bin/" + program, "--version"}));
  }
  EXPECT_TRUE(std::filesystem::exists(prefix + "/share/tenure/proto/tenure/v1/broker.proto"));

  const std::string build = folder.Path("build");
  ASSERT_TRUE(
      Succeeds({CMAKE, "-S", PROJECT_FOLDER, "-B", build, "-G", GENERATOR,
                "-DCMAKE_PREFIX_PATH=" + prefix, std::string("-DCMAKE_CXX_COMPILER=") + COMPILER,
                std::string("-DCMAKE_CXX_FLAGS=") + FLAGS}));
  ASSERT_TRUE(Succeeds({CMAKE, "--build", build}));

  const harness::Broker broker;
  const harness::Finished greeted = harness::RunToEnd(
      {build + "/greeter"}, {.environment = {"TENURE_BROKER=" + broker.address()}});
  EXPECT_EQ(greeted.out, "hello, world\n") << greeted.err;
}

}  // namespace
}  // namespace tenure
