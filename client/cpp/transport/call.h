// One gRPC call to one broker. Only the transport includes this file, as it includes gRPC.
#ifndef TENURE_CLIENT_CPP_TRANSPORT_CALL_H_
#define TENURE_CLIENT_CPP_TRANSPORT_CALL_H_

#include <absl/status/status.h>
#include <google/protobuf/message_lite.h>
#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/completion_queue.h>
#include <grpcpp/generic/generic_stub.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "client/cpp/clock.h"
#include "client/cpp/transport/brokers.h"
#include "client/cpp/transport/outgoing.h"

namespace tenure::sdk {

// The operation that a completion is for.
enum class Step { kStart, kRead, kWrite, kFinish, kWake };

struct Completion {
  Step step;
  bool ok;
};

// A completion queue that shuts itself down. Its calls must be over by then.
class Completions {
 public:
  Completions() = default;
  ~Completions();

  // Empty if `limit` comes first.
  std::optional<Completion> Next(Instant limit);

  grpc::CompletionQueue* queue() { return &queue_; }
  static void* Tag(Step step);

 private:
  grpc::CompletionQueue queue_;
};

// A connection to the brokers' current address, made on first use. Drop it when a call on it fails:
// a new one looks the name up again, and has none of gRPC's own backoff.
struct Channel {
  explicit Channel(const Brokers& brokers);

  size_t address_index;
  std::shared_ptr<grpc::Channel> channel;
};

// Each method but Cancel starts the Step of its name. One read and one write may be in flight, and
// Finish comes last, when nothing is. Destroy the call only after that has completed.
class Call {
 public:
  // Starts the call. If kStart succeeds, a broker is connected. `deadline` is sent to it.
  Call(Brokers& brokers, const Channel& channel, const char* method, Completions& completions,
       Instant deadline = kNever);

  void Write(Outgoing request, bool last = false);
  void Read();
  void Finish();
  // Fails whatever is in flight. Safe on any thread.
  void Cancel() { context_.TryCancel(); }

  // Cancels, and makes `cause` the reason that Conclude gives.
  void Abandon(std::string cause);
  bool abandoned() const { return !abandon_cause_.empty(); }

  // After a successful read. Abandons the call if the message is malformed.
  bool Parse(google::protobuf::MessageLite* response);

  // After Finish. The broker's own errors pass unchanged. Any other is UNAVAILABLE, names the
  // address, and moves the brokers on to the next.
  absl::Status Conclude();

 private:
  Brokers& brokers_;
  size_t address_index_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream_;
  grpc::ByteBuffer received_;
  grpc::Status status_;
  std::string abandon_cause_;
};

}  // namespace tenure::sdk

#endif  // TENURE_CLIENT_CPP_TRANSPORT_CALL_H_
