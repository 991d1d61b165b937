// The part of a client that its tasks need, and keep alive.
#ifndef TENURE_CLIENT_CPP_LINK_H_
#define TENURE_CLIENT_CPP_LINK_H_

#include <absl/status/status.h>

#include "client/cpp/awaiter.h"
#include "client/cpp/caller.h"
#include "client/cpp/patience.h"
#include "client/cpp/transport/brokers.h"
#include "tenure/client.h"

namespace tenure::sdk {

struct Link {
  explicit Link(const ClientOptions& options);

  Brokers brokers;
  // Whether the options are good.
  const absl::Status status;
  const Patience patience;
  Caller caller;
  Awaiter awaiter;
};

}  // namespace tenure::sdk

#endif  // TENURE_CLIENT_CPP_LINK_H_
