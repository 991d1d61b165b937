// The part of a client that its tasks need, and keep alive.
#ifndef TENURE_CLIENT_CPP_LINK_H_
#define TENURE_CLIENT_CPP_LINK_H_

#include <atomic>

#include "client/cpp/awaiter.h"
#include "client/cpp/caller.h"
#include "client/cpp/patience.h"
#include "client/cpp/transport/brokers.h"
#include "tenure/client.h"

namespace tenure::sdk {

struct Link {
  explicit Link(const ClientOptions& options)
      : brokers(options.connection),
        patience(brokers, options),
        caller(brokers, patience),
        awaiter(brokers, patience) {}

  Brokers brokers;
  const Patience patience;
  Caller caller;
  Awaiter awaiter;
  // Set when the client has been destroyed.
  std::atomic<bool> closed = false;
};

}  // namespace tenure::sdk

#endif  // TENURE_CLIENT_CPP_LINK_H_
