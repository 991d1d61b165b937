#include "client/cli/interrupt.h"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>

namespace tenure::cli {
namespace {

std::atomic<bool> signal_caught = false;
// A signal handler may post a semaphore, but not run a stop token's callbacks.
sem_t relay_wake;

void HandleStopSignals(void (*handler)(int)) {
  // Without SA_RESTART, so that a write to a full pipe gives way.
  struct sigaction action {};
  action.sa_handler = handler;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

void OnStopSignal(int /*signal*/) {
  HandleStopSignals(SIG_DFL);
  signal_caught = true;
  sem_post(&relay_wake);
}

}  // namespace

Interrupt::Interrupt() {
  sem_init(&relay_wake, 0, 0);
  relay_ = std::thread([this] {
    TEMP_FAILURE_RETRY(sem_wait(&relay_wake));
    if (signal_caught) source_.request_stop();
  });
  HandleStopSignals(OnStopSignal);
}

Interrupt::~Interrupt() {
  HandleStopSignals(SIG_DFL);
  sem_post(&relay_wake);
  relay_.join();
  signal_caught = false;
}

bool Interrupt::Caught() { return signal_caught; }

}  // namespace tenure::cli
