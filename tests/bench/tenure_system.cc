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

std::vector<std::string> QueueNames(int queues) {
  std::vector<std::string> names = {kBenchQueue};
  for (int i = 1; i < queues; ++i) names.push_back(names.front() + std::to_string(i));
  return names;
}

}  // namespace

TenureSystem::TenureSystem(Workload workload, int slots)
    : workload_(std::move(workload)),
      options_(workload_.options),
      queues_(QueueNames(workload_.queues)),
      slots_(workload_.queues == 1 ? slots : 1),
      client_({.connection = connection(), .wait_for_room = std::chrono::minutes(1)}) {
  if (workload_.prepare) workload_.prepare(*this);
  if (!workload_.watched) return;
  watch_ = Require(client_.Watch({}, {.next = [this](const Event& event) {
                                   if (event.task && event.task->succeeded()) ++successes_heard_;
                                 }}));
}

void TenureSystem::Submit(std::string_view payload, bool sample) {
  if (workload_.vary) workload_.vary(submitted_, options_);
  if (workload_.chains > 0 && chain_ends_.size() == workload_.chains) {
    options_.after.assign(1, chain_ends_.front());
    chain_ends_.pop_front();
  }
  Task task = client_.Submit(queues_[submitted_++ % queues_.size()], payload, options_);
  if (workload_.chains > 0) chain_ends_.push_back(task);
  if (sample) samples_.emplace_back(std::move(task), ResultOf(payload));
}

void TenureSystem::SubmitUnmeasured(uint64_t tasks, const char* queue, const TaskOptions& options) {
  Payloads payloads(Use().payload_bytes);
  for (uint64_t i = 0; i < tasks; ++i) client_.Submit(queue, payloads.Next(), options);
  Flush();
}

void TenureSystem::Flush() { Require(client_.Flush()); }

void TenureSystem::CheckSamples() {
  if (watch_) {
    harness::WaitUntil("the watcher has heard of every task", [this] {
      const absl::Status end = watch_->Wait({});
      if (!absl::IsDeadlineExceeded(end)) Require(end);
      return successes_heard_ == submitted_;
    });
  }
  for (const auto& [task, expected] : std::exchange(samples_, {})) {
    const TaskInfo info = Require(client_.Lookup(Require(task.Id())));
    Require(info.ToStatus());
    if (info.result != expected) throw std::runtime_error("task " + info.id + ": wrong result");
  }
}

std::string TenureSystem::Call(std::string_view payload) {
  return Require(client_.Submit(kBenchQueue, payload, options_).Result());
}

void TenureSystem::Map(size_t tasks) {
  constexpr size_t kInFlight = 20'000;
  Payloads payloads(Use().payload_bytes);
  std::deque<std::pair<Task, std::string>> in_flight;
  while (tasks > 0 || !in_flight.empty()) {
    for (; tasks > 0 && in_flight.size() < kInFlight; --tasks) {
      const std::string_view payload = payloads.Next();
      in_flight.emplace_back(client_.Submit(kBenchQueue, payload, options_), ResultOf(payload));
      in_flight.back().first.Watch();
    }
    const auto& [task, expected] = in_flight.front();
    if (Require(task.Result()) != expected) throw std::runtime_error("a task gave a wrong result");
    in_flight.pop_front();
  }
}

WorkerProcess& TenureSystem::worker() {
  if (!worker_) {
    worker_.emplace(std::vector<std::string>{"tenure-worker", broker_.address(),
                                             std::to_string(slots_),
                                             std::to_string(queues_.size())});
  }
  return *worker_;
}

void RunTenureWorker(const std::string& address, int slots, int queues) {
  std::deque<Worker> workers;
  for (const std::string& queue : QueueNames(queues)) {
    Worker& worker = workers.emplace_back(
        WorkerOptions{.slots = slots, .connection = {address, "default"}, .handle_signals = false});
    worker.Handle(queue, [](Context& ctx) -> absl::StatusOr<std::string> {
      return std::string(ResultOf(ctx.payload()));
    });
    std::thread([&worker] {
      std::cerr << worker.Run() << '\n';
      std::_Exit(1);
    }).detach();
  }
  for (const Worker& worker : workers) {
    harness::WaitUntil("the worker has connected", [&] { return worker.stats().connected; });
  }
  ReportProgress([&] {
    uint64_t confirmed = 0;
    for (const Worker& worker : workers) confirmed += worker.stats().confirmed;
    return confirmed;
  });
}

}  // namespace tenure::bench
