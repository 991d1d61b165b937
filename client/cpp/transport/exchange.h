// Calls with one request, made on the caller's own thread.
#ifndef TENURE_CLIENT_CPP_TRANSPORT_EXCHANGE_H_
#define TENURE_CLIENT_CPP_TRANSPORT_EXCHANGE_H_

#include <absl/status/status.h>
#include <google/protobuf/message_lite.h>

#include <memory>
#include <stop_token>

#include "client/cpp/clock.h"
#include "client/cpp/mutex.h"
#include "client/cpp/transport/brokers.h"
#include "client/cpp/transport/outgoing.h"

namespace tenure::sdk {

struct Channel;

// The connection that one client's exchanges share. Thread-safe.
class SharedChannel {
 public:
  explicit SharedChannel(Brokers& brokers) : brokers_(brokers) {}

 private:
  friend class Exchange;

  std::shared_ptr<Channel> Get();
  void Drop(const std::shared_ptr<Channel>& failed);

  Brokers& brokers_;
  Mutex mutex_;
  std::shared_ptr<Channel> channel_ ABSL_GUARDED_BY(mutex_);
};

// One attempt at a unary or server-streaming call.
class Exchange {
 public:
  // Waits until `connect_by` for a connection, and then sends the request. `deadline` is the call's
  // gRPC deadline.
  Exchange(SharedChannel& channel, const char* method, Outgoing request, Instant connect_by,
           Instant deadline = kNever);
  ~Exchange();

  // Whether a broker may have received the request.
  bool sent() const;

  // Whether the broker has ended the call with OK.
  bool ended_cleanly() const;

  // Waits for the next response. If there is none, or `limit` or `stop` comes first, the call is
  // over, and the error is the broker's own or else UNAVAILABLE, or CANCELLED for a stop.
  absl::Status Receive(google::protobuf::MessageLite* response, Instant limit,
                       const std::stop_token& stop = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

// Waits before another attempt. False if there is no time for one, or `stop` came.
bool PauseToRedial(Redial& redial, Instant give_up_at, const std::stop_token& stop);

}  // namespace tenure::sdk

#endif  // TENURE_CLIENT_CPP_TRANSPORT_EXCHANGE_H_
