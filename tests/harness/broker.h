#ifndef TENURE_TESTS_HARNESS_BROKER_H_
#define TENURE_TESTS_HARNESS_BROKER_H_

#include <optional>
#include <string>
#include <vector>

#include "tests/harness/loopback.h"
#include "tests/harness/process.h"
#include "tests/harness/temp_folder.h"

namespace tenure::harness {

// A real tenure-broker, with a port and a data folder that last through its restarts. A target that
// uses it needs add_dependencies(TARGET tenure-broker).
class Broker {
 public:
  // Starts it, with `flags` after --listen and --data.
  explicit Broker(std::vector<std::string> flags = {});

  std::string address() const { return port_.address(); }
  int port() const { return port_.number(); }
  const std::string& data() const { return data_.path(); }
  // The latest process, running or not. Its err() is the log.
  const Process& process() const { return *process_; }

  // Kills the broker if it runs, starts it, and waits until it listens. Given flags replace the
  // earlier ones.
  void Start();
  void Start(std::vector<std::string> flags);

  // SIGKILL, and waits for the end.
  void Kill() const;
  // SIGTERM, and returns the exit status.
  int Stop() const;

 private:
  std::vector<std::string> flags_;
  ReservedPort port_;
  TempFolder data_;
  std::optional<Process> process_;
};

}  // namespace tenure::harness

#endif  // TENURE_TESTS_HARNESS_BROKER_H_
