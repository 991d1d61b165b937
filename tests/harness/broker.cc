#include "tests/harness/broker.h"

#include <csignal>
#include <utility>

namespace tenure::harness {

Broker::Broker(std::vector<std::string> flags) { Start(std::move(flags)); }

void Broker::Start() {
  std::vector<std::string> command = {ProgramPath("tenure-broker"), "--listen", address(), "--data",
                                      data()};
  command.insert(command.end(), flags_.begin(), flags_.end());
  process_.emplace(command);
  process_->WaitForLine("listening on " + address());
}

void Broker::Start(std::vector<std::string> flags) {
  flags_ = std::move(flags);
  Start();
}

void Broker::Kill() const {
  process_->Signal(SIGKILL);
  process_->Wait();
}

int Broker::Stop() const {
  process_->Signal(SIGTERM);
  return process_->Wait();
}

}  // namespace tenure::harness
