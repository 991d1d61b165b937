#include "tests/harness/proxy.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <atomic>

#include "tests/harness/checked.h"

namespace tenure::harness {

// One direction of a connection. It owns the socket that it reads.
class Relay {
 public:
  Relay(int from, int to) : from_(from), to_(to), thread_([this] { Forward(); }) {}
  ~Relay() { close(from_); }

  void Swallow() { swallowing_ = true; }
  void Cut() const { shutdown(from_, SHUT_RDWR); }
  void Join() { thread_.join(); }

 private:
  void Forward() const {
    std::array<char, 65536> buffer{};
    while (true) {
      const ssize_t size = TEMP_FAILURE_RETRY(recv(from_, buffer.data(), buffer.size(), 0));
      if (size <= 0) break;
      if (!swallowing_ && send(to_, buffer.data(), size, MSG_NOSIGNAL) != size) break;
    }
    if (!swallowing_) shutdown(to_, SHUT_WR);
  }

  const int from_;
  const int to_;
  std::atomic<bool> swallowing_ = false;
  std::thread thread_;
};

struct Proxy::Connection {
  Connection(int client, int server) : requests(client, server), replies(server, client) {}
  ~Connection() {
    requests.Join();
    replies.Join();
  }

  Relay requests;
  Relay replies;
};

Proxy::Proxy(int server_port) : server_port_(server_port) {
  Checked(listen(port_.socket(), SOMAXCONN), "listen");
  acceptor_ = std::thread([this] { Accept(); });
}

Proxy::~Proxy() {
  shutdown(port_.socket(), SHUT_RDWR);
  acceptor_.join();
  Cut();
}

void Proxy::SwallowRequests() {
  const absl::MutexLock lock(&mutex_);
  for (const auto& connection : connections_) connection->requests.Swallow();
}

void Proxy::SwallowReplies() {
  const absl::MutexLock lock(&mutex_);
  for (const auto& connection : connections_) connection->replies.Swallow();
}

void Proxy::Stall() {
  SwallowRequests();
  SwallowReplies();
}

void Proxy::Cut() {
  const absl::MutexLock lock(&mutex_);
  for (const auto& connection : connections_) {
    connection->requests.Cut();
    connection->replies.Cut();
  }
}

size_t Proxy::connections() const {
  const absl::MutexLock lock(&mutex_);
  return connections_.size();
}

void Proxy::Accept() {
  while (true) {
    const int client = accept4(port_.socket(), nullptr, nullptr, SOCK_CLOEXEC);
    if (client < 0 && (errno == EINTR || errno == ECONNABORTED)) continue;
    if (client < 0) return;
    const int server = ConnectToLoopback(server_port_);
    if (server < 0) {
      close(client);
      continue;
    }
    const absl::MutexLock lock(&mutex_);
    connections_.push_back(std::make_unique<Connection>(client, server));
  }
}

}  // namespace tenure::harness
