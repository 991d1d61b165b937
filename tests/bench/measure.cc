#include "tests/bench/measure.h"

#include <absl/strings/str_cat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <fstream>
#include <stdexcept>
#include <thread>

#include "proto/limits.h"

namespace tenure::bench {

std::string_view Payloads::Next() {
  // A Weyl sequence through a multiply-and-fold: the library's engines would cost a producer more
  // than the submit that is being measured.
  uint64_t state = state_;
  for (uint64_t& word : words_) {
    state += 0x9E3779B97F4A7C15;
    word = (state ^ (state >> 29)) * 0xD6E8FEB86659FD93;
    word ^= word >> 32;
  }
  state_ = state;
  return {reinterpret_cast<const char*>(words_.data()), bytes_};
}

Flow MeasureFlow(System& system, size_t payload_bytes, Clock::duration duration,
                 uint64_t most_tasks) {
  const std::array processes = {getpid(), system.server_pid(), system.worker().pid()};
  std::array<double, processes.size()> used = {};
  std::transform(processes.begin(), processes.end(), used.begin(), ProcessorSeconds);
  // One task in each megabyte is a sample, and the clock is read as often.
  const uint64_t stride = kMiB / payload_bytes + 1;
  Payloads payloads(payload_bytes);
  uint64_t tasks = 0;
  const Clock::time_point start = Clock::now();
  while (tasks < most_tasks && Clock::now() - start < duration) {
    for (uint64_t i = 1; i <= stride; ++i) system.Submit(payloads.Next(), i == stride);
    tasks += stride;
  }
  system.Flush();
  const Clock::time_point end = system.worker().AwaitOutcomes(tasks);
  for (size_t i = 0; i < used.size(); ++i) {
    used[i] = (ProcessorSeconds(processes[i]) - used[i]) * 1e6 / static_cast<double>(tasks);
  }
  system.CheckSamples();
  return {static_cast<double>(tasks) / Seconds(end - start), used[0], used[1], used[2]};
}

std::vector<double> MeasureCalls(System& system, int calls, Clock::duration idle) {
  system.worker();
  Payloads payloads(Use().payload_bytes);
  std::vector<double> milliseconds;
  for (int i = 0; i < calls; ++i) {
    std::this_thread::sleep_for(idle);
    const std::string_view payload = payloads.Next();
    const Clock::time_point start = Clock::now();
    const std::string result = system.Call(payload);
    milliseconds.push_back(Seconds(Clock::now() - start) * 1e3);
    if (result != ResultOf(payload)) throw std::runtime_error("a call gave the wrong result");
  }
  return milliseconds;
}

double Percentile(std::vector<double> values, double share) {
  std::sort(values.begin(), values.end());
  return values[std::lround(share * static_cast<double>(values.size() - 1))];
}

double Seconds(Clock::duration duration) { return std::chrono::duration<double>(duration).count(); }

double ProcessorSeconds(pid_t pid) {
  clockid_t clock = 0;
  timespec used = {};
  if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0) {
    throw std::runtime_error(absl::StrCat("process ", pid, " has ended"));
  }
  return Seconds(std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec));
}

double MemoryMiB(pid_t pid, std::string_view field) {
  std::ifstream status(absl::StrCat("/proc/", pid, "/status"));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(field)) return std::stod(line.substr(field.size() + 1)) / kKiB;
  }
  throw std::runtime_error(absl::StrCat("process ", pid, " has ended"));
}

}  // namespace tenure::bench
