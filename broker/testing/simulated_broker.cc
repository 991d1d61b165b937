#include "broker/testing/simulated_broker.h"

#include <stdexcept>

namespace tenure::broker {

bool SimulatedBroker::ManualExecutor::RunAll() {
  const bool had_jobs = !jobs.empty();
  for (Job& job : std::exchange(jobs, {})) job();
  return had_jobs;
}

SimulatedBroker::Process::Process(SimulatedBroker& broker)
    : caches(broker.options.cache_bytes),
      headroom(*broker.database_, broker.options.limits),
      environment{readers,
                  readers,
                  caches,
                  headroom,
                  broker.options.retention,
                  [&broker] { return broker.wall_; },
                  [](const absl::Status& status) { throw std::runtime_error(status.ToString()); }} {
  auto loaded = Loop::Load(broker.OpenStore(), environment, {inbox, committer}, ++broker.life_);
  if (!loaded.ok()) throw std::runtime_error(loaded.status().ToString());
  loop = *std::move(loaded);
}

void SimulatedBroker::Restart() {
  process_.reset();
  hold_commits = hold_reads = false;
  process_ = std::make_unique<Process>(*this);
  Settle();
}

void SimulatedBroker::Settle() {
  Process& process = *process_;
  for (bool busy = true; busy;) {
    const Duration sleep =
        process.loop->Turn({wall_, process.uptime}, std::exchange(process.inbox.jobs, {}));
    process.next_turn = process.uptime + sleep;
    busy = sleep <= Duration::zero();
    busy |= !hold_commits && process.committer.RunAll();
    busy |= !hold_reads && process.readers.RunAll();
    busy |= !process.inbox.jobs.empty();
  }
}

void SimulatedBroker::Sleep(Duration time) {
  const Uptime end = process_->uptime + time;
  for (Settle(); process_->uptime < end; Settle()) {
    const Duration step = std::min(end, process_->next_turn) - process_->uptime;
    process_->uptime += step;
    wall_ += step;
  }
}

}  // namespace tenure::broker
