#ifndef TENURE_TESTS_HARNESS_PROXY_H_
#define TENURE_TESTS_HARNESS_PROXY_H_

#include <absl/base/thread_annotations.h>
#include <absl/synchronization/mutex.h>

#include <cstddef>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "tests/harness/loopback.h"

namespace tenure::harness {

// A TCP proxy between two loopback ports, for making network faults. A fault strikes the
// connections that are open at the time, for good; later ones work. Thread-safe.
class Proxy {
 public:
  explicit Proxy(int server_port);
  ~Proxy();
  Proxy(const Proxy&) = delete;
  Proxy& operator=(const Proxy&) = delete;

  std::string address() const { return port_.address(); }

  // Nothing more reaches the server, or the client, not even a close.
  void SwallowRequests();
  void SwallowReplies();
  // Both of those: the connection is dead, and neither end is told.
  void Stall();
  // Closes both ends.
  void Cut();

  // How many connections have reached the server, open or not.
  size_t connections() const;

 private:
  struct Connection;

  void Accept();

  const int server_port_;
  const ReservedPort port_;
  mutable absl::Mutex mutex_;
  std::vector<std::unique_ptr<Connection>> connections_ ABSL_GUARDED_BY(mutex_);
  std::thread acceptor_;
};

}  // namespace tenure::harness

#endif  // TENURE_TESTS_HARNESS_PROXY_H_
