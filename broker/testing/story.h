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

#include "broker/runtime/operations.h"
#include "broker/service/operation_rules.h"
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
using ::testing::UnorderedElementsAre;
// NOLINTEND(google-build-using-namespace, misc-unused-using-decls)

// Calls a method of GroupService or AdminService, with its request as text.
#define TENURE_CALL(Method, text) (Call<v1::Method##Request, v1::Method##Response>(text))
#define TENURE_START(Method, text) (Start<v1::Method##Request, v1::Method##Response>(text))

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
  // Tasks named prefix1, prefix2 and so on.
  void SubmitMany(const std::string& prefix, int count, const std::string& text = "");
  // Why such a task is refused, or empty if it isn't.
  std::string Refusal(const std::string& text);
  void Cancel(const std::string& name);

  // Starts an operation. The answer is empty until the broker gives it.
  template <typename Request, typename Response>
  auto Start(const std::string& text) {
    auto answer = std::make_shared<std::optional<absl::StatusOr<Response>>>();
    const auto request = FromText<Request>(WithIds(text));
    const Reply<Response> reply{[answer](auto response) { *answer = std::move(response); },
                                answer.get()};
    if (const absl::Status status = CheckRules(request); !status.ok()) reply.send(status);
    if (!*answer) broker_.Post([=](Loop& loop) { Perform(loop, request, reply); });
    broker_.Settle();
    return answer;
  }

  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(const std::string& text) {
    return Start<Request, Response>(text)->value();
  }

  // `action` is REDRIVE, CANCEL or PURGE. Returns the count.
  uint64_t Change(const std::string& action, const std::string& filter);

  // In any text, <name> stands for that task's ID in quotes.
  std::string WithIds(const std::string& text) const;
  // A v1::Parent field for the worker's attempt at the task.
  static std::string ParentText(ScriptedWorker& worker, const std::string& task);
  void Name(const std::string& name, const std::string& id);
  const std::string& NameOf(const std::string& id) const { return names_.at(id); }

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
  // Says that the calls of all requests have dropped.
  const std::shared_ptr<std::atomic<bool>> callers_gone_ = std::make_shared<std::atomic<bool>>();

 private:
  std::map<std::string, std::string> ids_;
  std::map<std::string, std::string> names_;
  std::list<ScriptedWorker> workers_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_TESTING_STORY_H_
