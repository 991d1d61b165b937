// A namespace's real loop, journal and core, on a simulated clock and store, with no threads.
#ifndef TENURE_BROKER_TESTING_SIMULATED_BROKER_H_
#define TENURE_BROKER_TESTING_SIMULATED_BROKER_H_

#include <deque>
#include <memory>
#include <optional>

#include "broker/runtime/loop.h"
#include "broker/store/memory_database.h"

namespace tenure::broker {

class SimulatedBroker {
 public:
  struct Options {
    RetentionPolicy retention;
    Headroom::Limits limits{.backlog_memory_bytes = ~uint64_t{0}, .min_free_disk_bytes = 0};
    size_t cache_bytes = 1 * kMiB;
  };

  SimulatedBroker() { Restart(); }

  // Loses all that is not committed, and loads again with `options`.
  void Restart();

  // Runs `command(Loop&)` in the next turn.
  template <typename Command>
  void Post(Command command) {
    process_->inbox.Post([this, command = std::move(command)]() mutable { command(loop()); });
  }

  // Runs turns, commits and reads until none is due.
  void Settle();
  // Lets through the commit that is held, and holds the next.
  void FinishOneCommit() { process_->committer.RunAll(); }
  void Sleep(Duration time);
  void StepWallClock(Duration step) { wall_ += step; }

  Loop& loop() { return *process_->loop; }
  WallTime wall() const { return wall_; }
  // Counts restarts.
  int life() const { return life_; }
  Database& database() { return *database_; }
  std::unique_ptr<Store> OpenStore() { return database_->OpenStore("default"); }

  Options options;
  // While set, commits wait, as they do on a slow disk.
  bool hold_commits = false;
  bool hold_reads = false;

 private:
  struct ManualExecutor final : Executor {
    void Post(Job job) override { jobs.push_back(std::move(job)); }
    bool RunAll();

    std::deque<Job> jobs;
  };

  struct Process {
    explicit Process(SimulatedBroker& broker);

    Caches caches;
    Headroom headroom;
    ManualExecutor inbox;
    ManualExecutor committer;
    ManualExecutor readers;
    Environment environment;
    std::unique_ptr<Loop> loop;
    Uptime uptime;
    Uptime next_turn;
  };

  std::unique_ptr<Database> database_ = NewMemoryDatabase();
  WallTime wall_ = std::chrono::sys_days(std::chrono::year(2030) / 1 / 1);
  int life_ = 0;
  std::unique_ptr<Process> process_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_TESTING_SIMULATED_BROKER_H_
