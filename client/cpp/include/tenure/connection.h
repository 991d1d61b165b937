// What a client and a worker have in common: where the broker is, and where messages go.
#ifndef TENURE_CONNECTION_H_
#define TENURE_CONNECTION_H_

#include <chrono>
#include <functional>
#include <string>
#include <string_view>

namespace tenure {

// Any std::chrono duration converts to this, as in `30s`.
using Duration = std::chrono::nanoseconds;

// For a wait with no limit.
inline constexpr Duration kForever = Duration::max();

struct Connection {
  // "HOST:PORT[,HOST:PORT...]", tried in turn. Empty means $TENURE_BROKER, or else 127.0.0.1:7470.
  std::string brokers;
  // Empty means $TENURE_NAMESPACE, or else "default".
  std::string namespace_name;
};

// Takes one line, with no newline, on any thread, and must not call into the client or worker.
// Where none is given, lines go to standard error.
using LogFunction = std::function<void(std::string_view line)>;

}  // namespace tenure

#endif  // TENURE_CONNECTION_H_
