#ifndef TENURE_CLIENT_CLI_LINE_SUBMIT_H_
#define TENURE_CLIENT_CLI_LINE_SUBMIT_H_

#include <chrono>
#include <cstdint>
#include <string>

#include "client/cli/input.h"
#include "tenure/client.h"

namespace tenure::cli {

// `key`, the line's place and a hash of its text, joined by colons. So the same input finds the
// same tasks, and an edited line doesn't.
std::string LineKey(const std::string& key, const Line& line);

// The submit of one line, whose text is OK. An idempotency key is extended by LineKey.
class LineSubmit {
 public:
  // Sends it. The first three must outlive this object.
  LineSubmit(const Client& client, const std::string& queue, const TaskOptions& options, Line line);

  uint64_t number() const { return line_.number; }
  const Task& task() const { return task_; }

  // Waits for the broker's answer. If the submit waited for room in vain, sends it again, with a
  // new task(), and returns true.
  bool SendAgainIfCrowdedOut();

 private:
  Task Send();

  const Client& client_;
  const std::string& queue_;
  const TaskOptions& options_;
  Line line_;
  std::chrono::steady_clock::time_point send_time_;
  Task task_;
};

}  // namespace tenure::cli

#endif  // TENURE_CLIENT_CLI_LINE_SUBMIT_H_
