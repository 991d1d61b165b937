// The fixture of scenario tests, which read as stories about tasks and workers with names.
#ifndef TENURE_BROKER_TESTING_STORY_H_
#define TENURE_BROKER_TESTING_STORY_H_

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "broker/testing/scripted_worker.h"
#include "broker/testing/simulated_broker.h"
#include "broker/testing/text_proto.h"

namespace tenure::broker {

// NOLINTBEGIN(google-build-using-namespace, misc-unused-using-decls): the words of every story.
using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
// NOLINTEND(google-build-using-namespace, misc-unused-using-decls)

class Story : public ::testing::Test {
 protected:
  // Empty until the broker has answered.
  using Answer = std::shared_ptr<std::optional<absl::StatusOr<v1::SubmitBatchesResponse>>>;

  // A task's name is its payload. `text` is the rest of a v1::NewTask; its queue defaults to "q".
  // Returns whether the task was created.
  bool Submit(const std::string& name, const std::string& text = "");
  // `text` is a v1::SubmitBatchesRequest. Its tasks are known by name once it is answered.
  Answer Request(const std::string& text, bool tethered = false);
  Answer Request(v1::SubmitBatchesRequest request, bool tethered = false);
  void Cancel(const std::string& name);

  TaskId IdOf(const std::string& name) { return ParseTaskId(ids_.at(name)).value(); }
  absl::StatusOr<v1::Task> Get(const std::string& name);
  // Such as "failed: timeout [failed, timed_out]", "running [running]" or "gone".
  std::string Status(const std::string& name);

  ScriptedWorker& Connect(const std::string& id, ScriptedWorker::Options options = {});
  // Workers send heartbeats meanwhile.
  void Sleep(Duration time);
  // Every worker that isn't frozen reconnects.
  void Restart();

  size_t CountRows(Table table);

  SimulatedBroker broker_;

 private:
  std::map<std::string, std::string> ids_;
  std::list<ScriptedWorker> workers_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_TESTING_STORY_H_
