// Which brokers to call, and when to call again.
#ifndef TENURE_CLIENT_CPP_TRANSPORT_BROKERS_H_
#define TENURE_CLIENT_CPP_TRANSPORT_BROKERS_H_

#include <absl/status/status.h>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tenure/connection.h"

namespace tenure::sdk {

// A Connection with its defaults filled in, shared by all calls of one client or worker so that
// they learn from each other which address works. Thread-safe.
class Brokers {
 public:
  explicit Brokers(const Connection& connection);

  // INVALID_ARGUMENT if an address or the namespace is malformed. Then call nothing else.
  const absl::Status& status() const { return status_; }
  const std::string& namespace_name() const { return namespace_name_; }
  size_t size() const { return addresses_.size(); }
  const std::string& address(size_t index) const { return addresses_[index]; }

  // The address to try next.
  size_t current() const { return current_; }
  // Whether any broker has ever accepted a call.
  bool reached() const { return reached_; }

  void NoteReached() { reached_ = true; }
  void NoteFailed(size_t index);

  // UNAVAILABLE, naming every address, for a caller that has no better cause.
  absl::Status NoAnswer() const;

 private:
  std::vector<std::string> addresses_;
  std::string namespace_name_;
  absl::Status status_;
  std::atomic<size_t> current_ = 0;
  std::atomic<bool> reached_ = false;
};

// Paces one caller's attempts: every address once, then a jittered wait that doubles.
class Redial {
 public:
  static constexpr Duration kLongestWait = std::chrono::seconds(1);

  explicit Redial(size_t addresses, Duration longest_wait = kLongestWait)
      : addresses_(addresses), longest_wait_(longest_wait) {}

  // Notes a failed attempt, and returns how long to wait before the next.
  Duration NextWait();
  // How long to give the next attempt to connect. It starts short, so that a silent address soon
  // yields to the next, and grows, so that a slow network connects in the end.
  Duration connect_limit() const;
  void Reset() { failures_ = 0; }

 private:
  size_t addresses_;
  Duration longest_wait_;
  size_t failures_ = 0;
};

// Whether a call that ended so may work if made again. A clean close of a stream counts.
bool IsTransient(const absl::Status& status);

// Never 0.
uint64_t RandomId();

}  // namespace tenure::sdk

#endif  // TENURE_CLIENT_CPP_TRANSPORT_BROKERS_H_
