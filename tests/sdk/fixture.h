// A broker, a client and workers for each test of the SDK.
#ifndef TENURE_TESTS_SDK_FIXTURE_H_
#define TENURE_TESTS_SDK_FIXTURE_H_

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <future>
#include <mutex>
#include <string>
#include <utility>

#include "tenure/admin.h"
#include "tenure/client.h"
#include "tenure/worker.h"
#include "tests/harness/broker.h"
#include "tests/harness/wait.h"

namespace tenure::sdk_test {

using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)
using absl::StatusCode;
using harness::WaitUntil;
using testing::ElementsAre;
using testing::HasSubstr;

using Result = absl::StatusOr<std::string>;

inline constexpr const char* kQueue = "work";

inline const absl::Status& StatusOf(const absl::Status& status) { return status; }
template <typename Value>
const absl::Status& StatusOf(const absl::StatusOr<Value>& value) {
  return value.status();
}

MATCHER(IsOk, "") {
  *result_listener << StatusOf(arg);
  return StatusOf(arg).ok();
}

MATCHER_P2(IsError, code, text, "") {
  *result_listener << StatusOf(arg);
  return StatusOf(arg).code() == code && StatusOf(arg).message().find(text) != std::string::npos;
}

inline absl::StatusOr<std::string> Echo(Context& ctx) { return ctx.payload(); }

inline absl::StatusOr<std::string> WaitForStop(Context& ctx) {
  ctx.SleepFor(kForever);
  return absl::CancelledError(Name(ctx.stop_reason()));
}

class CapturedLog {
 public:
  LogFunction function() {
    return [this](std::string_view line) {
      const std::lock_guard lock(mutex_);
      text_.append(line).push_back('\n');
    };
  }

  std::string text() const {
    const std::lock_guard lock(mutex_);
    return text_;
  }

 private:
  mutable std::mutex mutex_;
  std::string text_;
};

// A worker for kQueue, on a thread of its own.
class RunningWorker : public Worker {
 public:
  RunningWorker(WorkerOptions options, Handler handler) : Worker(std::move(options)) {
    Handle(kQueue, std::move(handler));
    end_ = std::async(std::launch::async, [this] { return Run(); });
  }

  ~RunningWorker() {
    Stop();
    Stop();
  }

  absl::Status AwaitEnd() { return end_.get(); }

  void AwaitRunning(uint64_t handlers) const {
    WaitUntil("the handlers are running", [&] { return stats().running == handlers; });
  }

 private:
  std::future<absl::Status> end_;
};

class SdkTest : public testing::Test {
 protected:
  Connection connection() const { return {broker_.address(), "default"}; }

  RunningWorker StartWorker(Handler handler, WorkerOptions options = {}) const {
    if (options.connection.brokers.empty()) options.connection = connection();
    options.handle_signals = false;
    return {std::move(options), std::move(handler)};
  }

  // Waits for the task to end.
  TaskInfo EndOf(const Task& task) {
    return client_.Lookup(task.Id().value(), {.wait = harness::kPatience}).value();
  }

  // As in "failed succeeded".
  static std::string History(const TaskInfo& task) {
    std::string names;
    for (const Attempt& attempt : task.attempts) {
      names += (names.empty() ? "" : " ") + Name(attempt.outcome);
    }
    return names;
  }

  harness::Broker broker_;
  Client client_{{.connection = connection(), .connect_timeout = 10s}};
  const Admin admin_{client_};
};

}  // namespace tenure::sdk_test

#endif  // TENURE_TESTS_SDK_FIXTURE_H_
