#include "broker/runtime/namespace.h"

#include <absl/memory/memory.h>
#include <pthread.h>

#include <algorithm>
#include <random>

#include "proto/status_macros.h"

namespace tenure::broker {
namespace {

// A turn that comes later than planned by more than this shows a stall, which uptime leaves out.
constexpr Duration kLongestTurn = std::chrono::milliseconds(50);

uint64_t RandomSeed() {
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>()(device);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Namespace>> Namespace::Load(std::unique_ptr<Store> store,
                                                           const Environment& environment) {
  auto self = absl::WrapUnique(new Namespace());
  TENURE_ASSIGN_OR_RETURN(self->loop_, Loop::Load(std::move(store), environment,
                                                  {self->inbox_, self->committer_}, RandomSeed()));
  return self;
}

void Namespace::Run() {
  pthread_setname_np(pthread_self(), "loop");
  const auto monotonic_now = [] {
    return std::chrono::time_point_cast<Duration>(std::chrono::steady_clock::now());
  };
  Uptime uptime;
  auto last_turn = monotonic_now();
  Duration sleep{};
  while (!loop_->stopped()) {
    std::deque<Job> jobs = inbox_.TakeAll(sleep);
    const auto this_turn = monotonic_now();
    uptime += std::min(this_turn - std::exchange(last_turn, this_turn), sleep + kLongestTurn);
    const Now now{context().environment.wall_clock(), uptime};
    sleep = std::max(loop_->Turn(now, std::move(jobs)), Duration::zero());
  }
}

void Namespace::Stop() {
  if (!stopping_.exchange(true) && thread_.joinable()) {
    inbox_.Post([this] { loop_->BeginShutdown(); });
    thread_.join();
  }
  committer_.Stop();
  inbox_.Close();
}

}  // namespace tenure::broker
