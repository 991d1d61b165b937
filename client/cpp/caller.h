// A client's calls that have one request, each repeated through outages.
#ifndef TENURE_CLIENT_CPP_CALLER_H_
#define TENURE_CLIENT_CPP_CALLER_H_

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <cstdint>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "client/cpp/mutex.h"
#include "client/cpp/patience.h"
#include "client/cpp/transport/exchange.h"
#include "tenure/client.h"
#include "tenure/v1/broker.pb.h"

namespace tenure::sdk {

// Thread-safe. Each method is Client's of the same name, and runs on the caller's thread.
class Caller {
 public:
  Caller(Brokers& brokers, const Patience& patience)
      : brokers_(brokers), patience_(patience), channel_(brokers) {}

  absl::StatusOr<TaskInfo> Lookup(std::string_view task_id, const LookupOptions& options);
  absl::StatusOr<TaskInfo> Cancel(std::string_view task_id);
  absl::Status Health();
  // `task` must be valid.
  absl::StatusOr<TaskInfo> Run(v1::NewTask task, const std::stop_token& stop);

 private:
  class AttachedRun;

  // Calls until a broker answers or the time that `give_up_at` gives has come.
  absl::Status Unary(const char* method, absl::FunctionRef<std::string()> request,
                     google::protobuf::MessageLite* response,
                     absl::FunctionRef<Instant()> give_up_at);
  absl::StatusOr<TaskInfo> LookupBy(std::string_view task_id, const LookupOptions& options,
                                    Duration grace);

  // Waits before another attempt. False if there is no time for one, or `stop` came.
  static bool Pause(Redial& redial, Instant give_up_at, const std::stop_token& stop = {});

  Brokers& brokers_;
  const Patience& patience_;
  SharedChannel channel_;

  Mutex mutex_;
  // A Run borrows a producer, so the broker remembers one for each concurrent call, not each call.
  std::vector<v1::RequestId> idle_producers_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace tenure::sdk

#endif  // TENURE_CLIENT_CPP_CALLER_H_
