// A worker that does only what a test tells it, and remembers what the broker told it.
#ifndef TENURE_BROKER_TESTING_SCRIPTED_WORKER_H_
#define TENURE_BROKER_TESTING_SCRIPTED_WORKER_H_

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "broker/testing/simulated_broker.h"

namespace tenure::broker {

// Tasks are named by their payloads. Each method settles the broker before it returns.
class ScriptedWorker {
 public:
  struct Options {
    std::vector<std::string> queues = {"q"};
    uint32_t slots = 1;
    uint32_t prefetch = 0;
    uint64_t prefetch_bytes = 1 * kMiB;
  };

  ScriptedWorker(SimulatedBroker& broker, std::string id, Options options);

  // Opens a stream, listing the leases that it holds.
  void Connect();
  void Disconnect();
  // `text` is a v1::WorkRequest in text format.
  void Send(const std::string& text);
  // Does nothing with no stream, or when frozen.
  void Heartbeat();

  // Ends a task that it holds. `text` is the rest of a v1::Report.
  void Report(const std::string& task, const std::string& text);
  void Succeed(const std::string& task, const std::string& result = "ok");
  void Fail(const std::string& task, const std::string& error = "boom");
  // Succeeds with all that it holds or comes to hold, and returns the order.
  std::vector<std::string> RunAll();

  // In the order received.
  std::vector<std::string> held();
  const v1::Lease& lease(const std::string& task);
  std::optional<v1::StopReason> stop(const std::string& task);
  // Acts as if the lease had never arrived.
  void Forget(const std::string& task);
  int refusals();
  std::optional<absl::Status> stream_end();

  // While set, it neither reads nor sends heartbeats.
  bool frozen = false;

 private:
  bool connected() const { return link_ != nullptr && life_ == broker_.life(); }
  void Send(v1::WorkRequest request);
  void Read();

  SimulatedBroker& broker_;
  const std::string id_;
  const Options options_;
  std::shared_ptr<WorkerLink> link_;
  int life_ = 0;
  uint64_t count_ = 0;
  std::vector<v1::Lease> leases_;
  std::map<uint64_t, v1::StopReason> stops_;
  int refusals_ = 0;
  std::optional<absl::Status> end_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_TESTING_SCRIPTED_WORKER_H_
