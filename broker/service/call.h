// One call of the API, apart from the protocol that carries it.
#ifndef TENURE_BROKER_SERVICE_CALL_H_
#define TENURE_BROKER_SERVICE_CALL_H_

#include <absl/status/status.h>
#include <google/protobuf/message.h>

#include <memory>

#include "broker/runtime/outgoing.h"

namespace tenure::broker {

// A request, of the type that its method declares.
struct Incoming {
  template <typename Request>
  std::shared_ptr<Request> As() const {
    return std::static_pointer_cast<Request>(message);
  }

  std::shared_ptr<google::protobuf::Message> message;
  size_t wire_bytes = 0;
};

// A front calls Receive, EndOfRequests and Drop from one thread at a time, and may call the rest
// from any. No method blocks for long. The call has a Wake with which it asks for a pull.
class Call : public std::enable_shared_from_this<Call> {
 public:
  virtual ~Call() = default;

  // An error ends the call.
  virtual absl::Status Receive(Incoming request) = 0;
  // Only for a method whose caller streams.
  virtual void EndOfRequests() {}
  // Always the last of these three, however the call ended.
  virtual void Drop() {}

  // While this is false, the front reads no more. Ask again after each pull.
  virtual bool WantsRequest() { return true; }
  virtual Outgoing Pull() = 0;

 protected:
  template <typename Derived>
  std::shared_ptr<Derived> Shared(Derived* self) {
    return {shared_from_this(), self};
  }
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_SERVICE_CALL_H_
