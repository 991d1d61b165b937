// tenure-bench: measures Tenure beside its peers.
#include <absl/strings/str_format.h>
#include <sys/resource.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string>
#include <vector>

#include "program/command_line.h"
#include "tests/bench/benchmarks.h"
#include "tests/bench/redis_system.h"
#include "tests/bench/tenure_system.h"

namespace tenure::bench {
namespace {

int Main(int argc, char** argv) {
  CLI::App app("Measures Tenure beside its peers. Data goes under $TMPDIR, or else /var/tmp.");
  std::vector<std::string> names;
  std::string footer = "Benchmarks:\n";
  for (const Benchmark& benchmark : Benchmarks()) {
    names.emplace_back(benchmark.name);
    absl::StrAppendFormat(&footer, "  %-16s%s\n",
                          (benchmark.part_of_another ? "  " : "") + names.back(),
                          benchmark.description);
  }
  app.footer(footer);
  std::string chosen;
  app.add_option("NAME", chosen, "The benchmark to run; default all")->check(CLI::IsMember(names));
  Effort effort;
  app.add_option("--rounds", effort.rounds, "Rounds of each comparison; default 3")
      ->check(CLI::Range(1, 100));
  AddDurationFlag(app, "--time", &effort.round_time, "How long a round submits; default 5s");
  app.add_option("--tasks", effort.many_tasks,
                 "For memory, backlog, lookup and behind, and a tenth for results, "
                 "cancel-group and tenant; default 10000000")
      ->check(CLI::Range(100, 1'000'000'000));
  app.add_option("--slots", effort.slots, "Of Tenure's worker; default 8");

  // The hidden subcommands that WorkerProcess starts.
  std::string server;
  int size = 0;
  const auto add_worker = [&](const char* name) {
    CLI::App* worker = app.add_subcommand(name)->group("");
    worker->add_option("server", server)->required();
    worker->add_option("size", size)->required();
    return worker;
  };
  int queues = 1;
  CLI::App* tenure_worker = add_worker("tenure-worker");
  tenure_worker->add_option("queues", queues);
  const CLI::App* redis_worker = add_worker("redis-worker");

  if (const auto exit_status = StartProgram(app, argc, argv)) return *exit_status;
  if (tenure_worker->parsed()) RunTenureWorker(server, size, queues);
  if (redis_worker->parsed()) RunRedisWorker(std::stoi(server), size);

  // /tmp may be in memory, where a sync costs nothing.
  setenv("TMPDIR", "/var/tmp", /*replace=*/0);  // NOLINT(concurrency-mt-unsafe)
  // For 1,000 worker streams. The processes that this one starts inherit it.
  if (rlimit files = {}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  for (const Benchmark& benchmark : Benchmarks()) {
    if (chosen.empty() ? benchmark.part_of_another : chosen != benchmark.name) continue;
    absl::PrintF("%s: %s\n", benchmark.name, benchmark.description);
    benchmark.run(effort);
  }
  return 0;
}

}  // namespace
}  // namespace tenure::bench

int main(int argc, char** argv) {
  try {
    return tenure::bench::Main(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tenure-bench: %s\n", error.what());
    return 1;
  }
}
