// Lets one short program be both the producer and the worker. Each example needs a broker, which
// $TENURE_BROKER may name.
#ifndef TENURE_EXAMPLES_SCAFFOLD_H_
#define TENURE_EXAMPLES_SCAFFOLD_H_

#include <tenure/admin.h>
#include <tenure/client.h>
#include <tenure/worker.h>

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <map>
#include <string>
#include <thread>
#include <utility>

using namespace std::chrono_literals;  // NOLINT(google-global-names-in-headers)

using Result = absl::StatusOr<std::string>;

// Exits on an error.
inline void Must(const absl::Status& status) {
  if (status.ok()) return;
  std::cout.flush();
  std::cerr << status.message() << '\n';
  std::_Exit(1);
}

template <typename Value>
Value Must(absl::StatusOr<Value> value) {
  Must(value.status());
  return *std::move(value);
}

// Runs a worker with a handler for each queue, until it is destroyed.
class BackgroundWorker {
 public:
  explicit BackgroundWorker(const std::map<std::string, tenure::Handler>& handlers) {
    for (const auto& [queue, handler] : handlers) worker_.Handle(queue, handler);
    thread_ = std::jthread([this] { Must(worker_.Run()); });
  }
  ~BackgroundWorker() { worker_.Stop(); }

 private:
  tenure::Worker worker_{{.slots = 8, .handle_signals = false}};
  std::jthread thread_;
};

#endif  // TENURE_EXAMPLES_SCAFFOLD_H_
