#include "tests/bench/benchmarks.h"

#include <absl/strings/str_format.h>

#include <array>
#include <memory>
#include <thread>
#include <vector>

#include "proto/limits.h"
#include "tests/bench/checks.h"
#include "tests/bench/comparison.h"
#include "tests/bench/features.h"
#include "tests/bench/measure.h"
#include "tests/bench/tenure_system.h"

namespace tenure::bench {
namespace {

using std::chrono::seconds;

void CompareFlows(const Effort& effort, const std::vector<Contender>& pair,
                  size_t payload_bytes = Use().payload_bytes) {
  const std::vector<double> rates = MedianRates(effort, pair, payload_bytes);
  const double first = rates[0];
  const double second = rates[1];
  absl::PrintF("  %d-byte payloads: %s %.0f tasks/s (%.0f MiB/s), %s %.0f tasks/s, ratio %.2f\n",
               payload_bytes, pair[0].name, first,
               first * static_cast<double>(payload_bytes) / kMiB, pair[1].name, second,
               first / second);
}

void Standard(const Effort& effort) { CompareFlows(effort, {Tenure(effort), Redis()}); }

void LargePayloads(const Effort& effort) {
  for (const size_t bytes : {64 * kKiB, kMiB}) {
    CompareFlows(effort, {Tenure(effort), Redis()}, bytes);
  }
}

void Latency(const Effort& effort) {
  const std::array pair = {Tenure(effort), Redis()};
  struct Times {
    std::vector<double> p50, p99, after_idle;
  };
  std::array<Times, 2> times;
  for (int round = 0; round < effort.rounds; ++round) {
    for (size_t i = 0; i < pair.size(); ++i) {
      const std::unique_ptr<System> system = pair[i].start({.one_at_a_time = true});
      MeasureCalls(*system, /*calls=*/100, {});  // Warms up.
      const std::vector<double> busy = MeasureCalls(*system, /*calls=*/2000, {});
      times[i].p50.push_back(Percentile(busy, 0.5));
      times[i].p99.push_back(Percentile(busy, 0.99));
      for (const double ms : MeasureCalls(*system, /*calls=*/3, seconds(2))) {
        times[i].after_idle.push_back(ms);
      }
    }
  }
  for (size_t i = 0; i < pair.size(); ++i) {
    absl::PrintF(
        "  %-8s p50 %.2f ms, p99 %.2f ms; after 2 idle seconds p50 %.2f ms, most %.2f ms\n",
        pair[i].name, Percentile(times[i].p50, 0.5), Percentile(times[i].p99, 0.5),
        Percentile(times[i].after_idle, 0.5), Percentile(times[i].after_idle, 1));
  }
}

void Results(const Effort& effort) {
  const uint64_t tasks = effort.many_tasks / 10;
  std::vector<double> rates;
  for (int round = 0; round < effort.rounds; ++round) {
    TenureSystem tenure({}, effort.slots);
    tenure.worker();
    const Clock::time_point start = Clock::now();
    tenure.Map(tasks);
    rates.push_back(static_cast<double>(tasks) / Seconds(Clock::now() - start));
  }
  absl::PrintF("  %.0f results/s\n", Percentile(rates, 0.5));
}

void Idle(const Effort& effort) {
  TenureSystem tenure({}, effort.slots);
  MeasureCalls(tenure, /*calls=*/100, {});
  const double broker = ProcessorSeconds(tenure.server_pid());
  const double worker = ProcessorSeconds(tenure.worker().pid());
  std::this_thread::sleep_for(effort.round_time);
  const double percent = 100 / Seconds(effort.round_time);
  absl::PrintF("  broker %.3f%% of a core, worker %.3f%%\n",
               (ProcessorSeconds(tenure.server_pid()) - broker) * percent,
               (ProcessorSeconds(tenure.worker().pid()) - worker) * percent);
}

void SubmitMany(System& system, uint64_t tasks) {
  Payloads payloads(Use().payload_bytes);
  for (uint64_t i = 0; i < tasks; ++i) system.Submit(payloads.Next(), i % 50'000 == 0);
}

void Memory(const Effort& effort) {
  constexpr uint64_t kSteps = 100;
  const uint64_t step = effort.many_tasks / kSteps;
  TenureSystem tenure({}, effort.slots);
  for (uint64_t done = 1; done <= kSteps; ++done) {
    // At most one step waits, so that what grows can only be the finished tasks.
    SubmitMany(tenure, step);
    tenure.Flush();
    tenure.worker().AwaitOutcomes(done * step);
    if (done % 10 != 0) continue;
    absl::PrintF("  %9d finished: broker %.0f MiB\n", done * step, MemoryMiB(tenure.server_pid()));
  }
  tenure.CheckSamples();
}

void Backlog(const Effort& effort) {
  TenureSystem tenure({}, effort.slots);
  const auto print_memory = [&] {
    absl::PrintF("broker %.0f MiB, at most %.0f MiB\n", MemoryMiB(tenure.server_pid()),
                 MemoryMiB(tenure.server_pid(), "VmHWM"));
  };
  Clock::time_point start = Clock::now();
  SubmitMany(tenure, effort.many_tasks);
  tenure.Flush();
  absl::PrintF("  %d waiting, submitted in %.1f s: ", effort.many_tasks,
               Seconds(Clock::now() - start));
  print_memory();

  tenure.broker().Kill();
  start = Clock::now();
  tenure.broker().Start();
  SubmitMany(tenure, 1);
  tenure.Flush();
  absl::PrintF("  from SIGKILL to the next durable submit, %.2f s: ",
               Seconds(Clock::now() - start));
  print_memory();

  start = Clock::now();
  const Clock::time_point end = tenure.worker().AwaitOutcomes(effort.many_tasks + 1);
  absl::PrintF("  worked off at %.0f tasks/s: ",
               static_cast<double>(effort.many_tasks) / Seconds(end - start));
  print_memory();
  tenure.CheckSamples();
}

}  // namespace

std::vector<Benchmark> Benchmarks() {
  std::vector<Benchmark> rows = {
      {"standard", "the standard flow, beside Redis Streams with sync", Standard},
      {"latency", "one task at a time, from submit to result", Latency},
      {"payloads", "the standard flow with 64 KiB and 1 MiB payloads", LargePayloads},
      {"results", "the standard flow, with every result fetched in order", Results},
      {"idle", "processor use with nothing to do", Idle},
      {"memory", "the broker's memory as finished tasks pile up", Memory},
      {"backlog", "the broker's memory and restart time with many tasks waiting", Backlog},
      {"cancel", "from a cancel call to the handler's signal", CheckCancel},
      {"cancel-group", "the cancel of a large group, and another queue meanwhile",
       CheckGroupCancel},
      {"lookup", "lookups among many finished tasks, beside those among 1,000", CheckLookup},
      {"rate", "a limit of 10 starts a second, with one worker and with eight", CheckRate},
      {"tenant", "one tenant's task behind another's backlog", CheckTenant},
  };
  for (Benchmark& row : FeatureBenchmarks()) rows.push_back(std::move(row));
  return rows;
}

}  // namespace tenure::bench
