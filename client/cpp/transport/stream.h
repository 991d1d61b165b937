// A two-way stream to a broker that reconnects by itself.
#ifndef TENURE_CLIENT_CPP_TRANSPORT_STREAM_H_
#define TENURE_CLIENT_CPP_TRANSPORT_STREAM_H_

#include <absl/status/status.h>
#include <google/protobuf/message_lite.h>

#include <memory>
#include <optional>
#include <string>

#include "client/cpp/clock.h"
#include "client/cpp/transport/brokers.h"
#include "client/cpp/transport/outgoing.h"

namespace tenure::sdk {

// The protocol spoken on a Stream. All but NextRequest run on the stream's thread.
class Protocol {
 public:
  struct Plan {
    // When to call Tick again, at the latest.
    Instant wake_at = kNever;
    // Whether to connect, if there is no call.
    bool wants_call = false;
    // If not empty, ends the current call for this reason. No more responses come from it.
    std::string hang_up;
  };

  virtual ~Protocol() = default;

  // Runs after every event, and is followed by NextRequest if the stream can write.
  virtual Plan Tick(Instant now) = 0;
  // A broker has accepted a new call, on which nothing has been sent.
  virtual void OnOpen() = 0;
  // Runs on any thread, but only between OnOpen and OnClose, and never on two at once. It must not
  // call the stream.
  virtual std::optional<Outgoing> NextRequest() = 0;
  // `response` has the prototype's type, and keeps its arena alive.
  virtual void OnResponse(std::shared_ptr<google::protobuf::MessageLite> response) = 0;
  // A call is completely over, or an attempt to connect has failed.
  virtual void OnClose(const absl::Status& status) = 0;
};

// Has one thread, which starts at the first Pump or Wake. Thread-safe. Its methods may take the
// protocol's locks, so call them with none held.
class Stream {
 public:
  struct Options {
    const char* method;
    const google::protobuf::MessageLite* response_prototype;
    Duration longest_redial_wait = Redial::kLongestWait;
  };

  Stream(Brokers& brokers, Protocol& protocol, const Options& options);
  ~Stream();

  // Says that the protocol has something to send. If the stream is open and idle, this thread
  // writes it, which spares a switch of threads. Otherwise it is pulled as soon as can be.
  void Pump();

  // Makes Tick run soon.
  void Wake();

  // Drops the call and joins the thread. After it the protocol is never called. Not for the
  // stream's own thread.
  void Close();

  // Whether this is the thread of any stream, which must never wait for a broker.
  static bool OnStreamThread();

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace tenure::sdk

#endif  // TENURE_CLIENT_CPP_TRANSPORT_STREAM_H_
