// TCP on 127.0.0.1.
#ifndef TENURE_TESTS_HARNESS_LOOPBACK_H_
#define TENURE_TESTS_HARNESS_LOOPBACK_H_

#include <string>

namespace tenure::harness {

// A free port, bound but not listening. It refuses connections until a server that sets
// SO_REUSEADDR listens on it, and no other test is given it while that server restarts.
class ReservedPort {
 public:
  ReservedPort();
  ~ReservedPort();
  ReservedPort(const ReservedPort&) = delete;
  ReservedPort& operator=(const ReservedPort&) = delete;

  int number() const { return number_; }
  std::string address() const;  // "127.0.0.1:PORT"
  int socket() const { return socket_; }

 private:
  const int socket_;
  int number_ = 0;
};

// Returns a socket that the caller must close, or -1 if nothing listens on `port`.
int ConnectToLoopback(int port);

}  // namespace tenure::harness

#endif  // TENURE_TESTS_HARNESS_LOOPBACK_H_
