#include "worker/stop_signals.h"

#include <semaphore.h>

#include <cerrno>
#include <csignal>
#include <thread>
#include <utility>
#include <vector>

#include "client/cpp/mutex.h"

namespace tenure::sdk {
namespace {

// Posting is one of the few things that a signal handler may do.
sem_t signals_received;

void PostSignal(int /*signal*/) {
  const int saved_errno = errno;
  sem_post(&signals_received);
  errno = saved_errno;
}

class SignalRelay {
 public:
  // Never destroyed, since a signal may come at any moment.
  static SignalRelay& Get() {
    static auto* relay = new SignalRelay;
    return *relay;
  }

  void Add(const std::function<void()>* listener) {
    const MutexLock lock(mutex_);
    listeners_.push_back(listener);
    if (listeners_.size() > 1) return;
    struct sigaction action = {};
    action.sa_handler = PostSignal;
    action.sa_flags = SA_RESTART;
    sigaction(SIGTERM, &action, &earlier_term_);
    sigaction(SIGINT, &action, &earlier_int_);
  }

  void Remove(const std::function<void()>* listener) {
    const MutexLock lock(mutex_);
    std::erase(listeners_, listener);
    if (!listeners_.empty()) return;
    sigaction(SIGTERM, &earlier_term_, nullptr);
    sigaction(SIGINT, &earlier_int_, nullptr);
  }

 private:
  SignalRelay() {
    sem_init(&signals_received, 0, 0);
    std::thread([this] { Relay(); }).detach();
  }

  [[noreturn]] void Relay() {
    while (true) {
      if (sem_wait(&signals_received) != 0) continue;
      const MutexLock lock(mutex_);
      for (const std::function<void()>* listener : listeners_) (*listener)();
    }
  }

  Mutex mutex_;
  std::vector<const std::function<void()>*> listeners_ ABSL_GUARDED_BY(mutex_);
  struct sigaction earlier_term_ ABSL_GUARDED_BY(mutex_) = {};
  struct sigaction earlier_int_ ABSL_GUARDED_BY(mutex_) = {};
};

}  // namespace

StopSignals::StopSignals(std::function<void()> on_signal) : on_signal_(std::move(on_signal)) {
  SignalRelay::Get().Add(&on_signal_);
}

StopSignals::~StopSignals() { SignalRelay::Get().Remove(&on_signal_); }

}  // namespace tenure::sdk
