// A serialized request.
#ifndef TENURE_CLIENT_CPP_TRANSPORT_OUTGOING_H_
#define TENURE_CLIENT_CPP_TRANSPORT_OUTGOING_H_

#include <memory>
#include <string>

namespace tenure::sdk {

// Protobuf reads two messages laid end to end as their merger. So bulk items are serialized once,
// as they come, into `body`, which is sent and resent without a copy; and the fields that differ
// from one send to the next go in `head`.
struct Outgoing {
  std::string head;
  // May be null. It must not change once it has been sent.
  std::shared_ptr<const std::string> body;
};

}  // namespace tenure::sdk

#endif  // TENURE_CLIENT_CPP_TRANSPORT_OUTGOING_H_
