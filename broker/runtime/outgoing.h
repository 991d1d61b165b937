// What a stream takes from the broker when it is able to write.
//
// Streams pull. So a slow peer leaves small notes waiting and never whole messages, what has
// gathered meanwhile goes out as one, and urgent news can pass bulk data.
#ifndef TENURE_BROKER_RUNTIME_OUTGOING_H_
#define TENURE_BROKER_RUNTIME_OUTGOING_H_

#include <absl/status/status.h>
#include <google/protobuf/message.h>

#include <functional>
#include <memory>
#include <optional>

namespace tenure::broker {

// Either part or both may be empty.
struct Outgoing {
  std::shared_ptr<const google::protobuf::Message> message;
  // The stream ends, after the message.
  std::optional<absl::Status> end;
};

// Tells a stream to pull again. It may do so before returning, so hold no lock that a pull takes.
using Wake = std::function<void()>;

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_OUTGOING_H_
