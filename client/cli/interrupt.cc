#include "client/cli/interrupt.h"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>

namespace tenure::cli {
namespace {

using Clock = std::chrono::steady_clock;

// timeout(1) signals a program and then its group, which is one request and not two.
constexpr std::chrono::milliseconds kEchoTime{200};

// When the first signal came, or zero.
std::atomic<Clock::time_point> caught_at;
// A signal handler may post a semaphore, but not run a stop token's callbacks.
sem_t relay_wake;

void HandleStopSignals(void (*handler)(int)) {
  // Without SA_RESTART, so that a write to a full pipe gives way.
  struct sigaction action {};
  action.sa_handler = handler;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

void OnStopSignal(int signal) {
  const Clock::time_point now = Clock::now();
  Clock::time_point first;
  if (caught_at.compare_exchange_strong(first, now)) {
    sem_post(&relay_wake);
  } else if (now - first > kEchoTime) {
    HandleStopSignals(SIG_DFL);
    std::raise(signal);
  }
}

}  // namespace

Interrupt::Interrupt() {
  sem_init(&relay_wake, 0, 0);
  relay_ = std::thread([this] {
    TEMP_FAILURE_RETRY(sem_wait(&relay_wake));
    if (Caught()) source_.request_stop();
  });
  HandleStopSignals(OnStopSignal);
}

Interrupt::~Interrupt() {
  HandleStopSignals(SIG_DFL);
  sem_post(&relay_wake);
  relay_.join();
  caught_at = Clock::time_point();
}

bool Interrupt::Caught() { return caught_at.load() != Clock::time_point(); }

}  // namespace tenure::cli
