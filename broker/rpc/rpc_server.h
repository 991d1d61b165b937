// The gRPC front: every method of the service layer, and reflection.
#ifndef TENURE_BROKER_RPC_RPC_SERVER_H_
#define TENURE_BROKER_RPC_RPC_SERVER_H_

#include <absl/status/statusor.h>

#include <memory>
#include <string>

namespace tenure::broker {

class Directory;

class RpcServer {
 public:
  // `address` is HOST:PORT, and port 0 picks a free one. The directory must outlive the server.
  static absl::StatusOr<std::unique_ptr<RpcServer>> Start(const std::string& address,
                                                          Directory& directory);

  // Sends what is ready, and ends every call with UNAVAILABLE so that its caller reconnects. Stop
  // the directory first.
  virtual ~RpcServer() = default;

  // With the port that was picked.
  virtual const std::string& address() const = 0;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RPC_RPC_SERVER_H_
