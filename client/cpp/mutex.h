// std::mutex with clang's thread annotations. Abseil's own mutex won't do in a library: Debian
// builds it with a slow deadlock detector, and its timed waits follow the wall clock.
#ifndef TENURE_CLIENT_CPP_MUTEX_H_
#define TENURE_CLIENT_CPP_MUTEX_H_

#include <absl/base/thread_annotations.h>

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "client/cpp/clock.h"

namespace tenure::sdk {

class ABSL_LOCKABLE Mutex {
 private:
  friend class MutexLock;
  std::mutex mutex_;
};

class ABSL_SCOPED_LOCKABLE MutexLock {
 public:
  explicit MutexLock(Mutex& mutex) ABSL_EXCLUSIVE_LOCK_FUNCTION(mutex) : lock_(mutex.mutex_) {}
  ~MutexLock() ABSL_UNLOCK_FUNCTION() {}  // NOLINT(modernize-use-equals-default): for clang 14.

  // May return early, so call it in a loop. False once `limit` has passed.
  bool Wait(std::condition_variable& changed, Instant limit = kNever) {
    if (limit != kNever) return changed.wait_until(lock_, limit) == std::cv_status::no_timeout;
    changed.wait(lock_);
    return true;
  }

 private:
  std::unique_lock<std::mutex> lock_;
};

// False if `stop` comes first.
inline bool SleepUntil(Instant end, const std::stop_token& stop) {
  Mutex mutex;
  std::condition_variable stopped;
  const std::stop_callback wake(stop, [&] {
    const MutexLock lock(mutex);
    stopped.notify_one();
  });
  MutexLock lock(mutex);
  while (!stop.stop_requested() && lock.Wait(stopped, end)) {
  }
  return !stop.stop_requested();
}

}  // namespace tenure::sdk

#endif  // TENURE_CLIENT_CPP_MUTEX_H_
