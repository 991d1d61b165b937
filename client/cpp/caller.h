// A client's calls that have one request, each repeated through outages.
#ifndef TENURE_CLIENT_CPP_CALLER_H_
#define TENURE_CLIENT_CPP_CALLER_H_

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <cstdint>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "client/cpp/mutex.h"
#include "client/cpp/patience.h"
#include "client/cpp/transport/exchange.h"
#include "proto/status_macros.h"
#include "tenure/client.h"
#include "tenure/v1/broker.pb.h"

namespace tenure::sdk {

struct CallOptions {
  // For a request that has a field of this name.
  Duration wait{0};
  // The client's patience counts from the end of the wait, or from this if it is later.
  Instant persist_until;
  // Caps that patience.
  Duration grace = kForever;
  // The broker may take any time to answer.
  bool may_run_long = false;
  std::stop_token stop;
};

// Thread-safe. Each call runs on the caller's thread.
class Caller {
 public:
  Caller(Brokers& brokers, const Patience& patience, absl::Status options_status)
      : brokers_(brokers),
        patience_(patience),
        options_status_(std::move(options_status)),
        channel_(brokers) {}

  // Makes the unary call that `request` belongs to, and fills in its namespace.
  template <typename Response>
  absl::StatusOr<Response> Call(google::protobuf::Message& request,
                                const CallOptions& options = {}) {
    Response response;
    TENURE_RETURN_IF_ERROR(Invoke(request, &response, options));
    return response;
  }

  // These are Client's.
  absl::StatusOr<TaskInfo> Lookup(std::string_view task_id, const LookupOptions& options,
                                  Duration grace = kForever);
  absl::StatusOr<TaskInfo> Cancel(std::string_view task_id);
  absl::Status Health();
  // `task` must be valid.
  absl::StatusOr<TaskInfo> Run(v1::NewTask task, const std::stop_token& stop);

  // Fails the unary calls that are under way, and each later one.
  void Close() { closing_.request_stop(); }
  std::stop_token closing() const { return closing_.get_token(); }
  // An error if the options are bad, or after Close.
  absl::Status status() const;

 private:
  class AttachedRun;

  absl::Status Invoke(google::protobuf::Message& request, google::protobuf::Message* response,
                      const CallOptions& options);
  // Calls until a broker answers or the time that `give_up_at` gives has come.
  absl::Status Unary(const char* method, absl::FunctionRef<std::string()> request,
                     google::protobuf::MessageLite* response,
                     absl::FunctionRef<Instant()> give_up_at, const CallOptions& options);

  Brokers& brokers_;
  const Patience& patience_;
  const absl::Status options_status_;
  SharedChannel channel_;
  std::stop_source closing_;

  Mutex mutex_;
  // A Run borrows a producer, so the broker remembers one for each concurrent call, not each call.
  std::vector<v1::RequestId> idle_producers_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace tenure::sdk

#endif  // TENURE_CLIENT_CPP_CALLER_H_
