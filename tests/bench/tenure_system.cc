#include "tests/bench/tenure_system.h"

#include <cstdlib>
#include <deque>
#include <iostream>
#include <stdexcept>
#include <thread>

#include "tenure/worker.h"
#include "tests/bench/measure.h"
#include "tests/harness/wait.h"

namespace tenure::bench {
namespace {

constexpr std::string_view kQueue = "bench";

void Require(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

template <typename Value>
Value Require(absl::StatusOr<Value> value) {
  Require(value.status());
  return *std::move(value);
}

}  // namespace

TenureSystem::TenureSystem(TaskOptions options, int slots)
    : options_(std::move(options)),
      slots_(slots),
      client_({.connection = {.brokers = broker_.address(), .namespace_name = "default"}}) {}

void TenureSystem::Submit(std::string_view payload, bool sample) {
  Task task = client_.Submit(kQueue, payload, options_);
  if (sample) samples_.emplace_back(std::move(task), ResultOf(payload));
}

void TenureSystem::Flush() { Require(client_.Flush()); }

void TenureSystem::CheckSamples() {
  for (const auto& [task, expected] : std::exchange(samples_, {})) {
    const TaskInfo info = Require(client_.Lookup(Require(task.Id())));
    Require(info.ToStatus());
    if (info.result != expected) throw std::runtime_error("task " + info.id + ": wrong result");
  }
}

std::string TenureSystem::Call(std::string_view payload) {
  return Require(client_.Submit(kQueue, payload, options_).Result());
}

void TenureSystem::Map(size_t tasks) {
  constexpr size_t kInFlight = 20'000;
  Payloads payloads(Use().payload_bytes);
  std::deque<std::pair<Task, std::string>> in_flight;
  while (tasks > 0 || !in_flight.empty()) {
    for (; tasks > 0 && in_flight.size() < kInFlight; --tasks) {
      const std::string_view payload = payloads.Next();
      in_flight.emplace_back(client_.Submit(kQueue, payload, options_), ResultOf(payload));
      in_flight.back().first.Watch();
    }
    const auto& [task, expected] = in_flight.front();
    if (Require(task.Result()) != expected) throw std::runtime_error("a task gave a wrong result");
    in_flight.pop_front();
  }
}

WorkerProcess& TenureSystem::worker() {
  if (!worker_) {
    worker_.emplace(
        std::vector<std::string>{"tenure-worker", broker_.address(), std::to_string(slots_)});
  }
  return *worker_;
}

void RunTenureWorker(const std::string& address, int slots) {
  Worker worker({.slots = slots, .connection = {.brokers = address}, .handle_signals = false});
  worker.Handle(std::string(kQueue), [](Context& ctx) -> absl::StatusOr<std::string> {
    return std::string(ResultOf(ctx.payload()));
  });
  std::thread([&] {
    std::cerr << worker.Run() << '\n';
    std::_Exit(1);
  }).detach();
  harness::WaitUntil("the worker has connected", [&] { return worker.stats().connected; });
  ReportProgress([&] { return worker.stats().confirmed; });
}

}  // namespace tenure::bench
