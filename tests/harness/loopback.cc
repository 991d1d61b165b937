#include "tests/harness/loopback.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/harness/checked.h"

namespace tenure::harness {
namespace {

// Accepted sockets inherit the options.
int NewSocket() {
  const int created = Checked(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket");
  const int on = 1;
  Checked(setsockopt(created, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on), "SO_REUSEADDR");
  Checked(setsockopt(created, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on), "TCP_NODELAY");
  return created;
}

sockaddr_in LoopbackAddress(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

}  // namespace

ReservedPort::ReservedPort() : socket_(NewSocket()) {
  sockaddr_in bound = LoopbackAddress(0);
  socklen_t size = sizeof bound;
  Checked(bind(socket_, reinterpret_cast<sockaddr*>(&bound), size), "bind");
  Checked(getsockname(socket_, reinterpret_cast<sockaddr*>(&bound), &size), "getsockname");
  number_ = ntohs(bound.sin_port);
}

ReservedPort::~ReservedPort() { close(socket_); }

std::string ReservedPort::address() const { return "127.0.0.1:" + std::to_string(number_); }

int ConnectToLoopback(int port) {
  const int connection = NewSocket();
  const sockaddr_in peer = LoopbackAddress(port);
  if (connect(connection, reinterpret_cast<const sockaddr*>(&peer), sizeof peer) == 0) {
    return connection;
  }
  close(connection);
  return -1;
}

}  // namespace tenure::harness
