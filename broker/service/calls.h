// Makes the Call of each method.
#ifndef TENURE_BROKER_SERVICE_CALLS_H_
#define TENURE_BROKER_SERVICE_CALLS_H_

#include <chrono>
#include <memory>
#include <optional>

#include "broker/service/call.h"

namespace tenure::broker {

class Directory;

// What a front knows of a call as it begins.
struct CallStart {
  Directory& directory;
  Wake wake;
  // Until the caller's deadline, if it has one.
  std::optional<std::chrono::nanoseconds> time_left;
};

std::shared_ptr<Call> NewSubmitCall(CallStart start);
std::shared_ptr<Call> NewSubmitBatchesCall(CallStart start);
std::shared_ptr<Call> NewSubmitStreamCall(CallStart start);
std::shared_ptr<Call> NewGetTaskCall(CallStart start);
std::shared_ptr<Call> NewCancelCall(CallStart start);
std::shared_ptr<Call> NewRunCall(CallStart start);
std::shared_ptr<Call> NewAwaitCall(CallStart start);
std::shared_ptr<Call> NewWatchCall(CallStart start);
std::shared_ptr<Call> NewListNamespacesCall(CallStart start);
std::shared_ptr<Call> NewWorkCall(CallStart start);
std::shared_ptr<Call> NewHealthCheckCall(CallStart start);
std::shared_ptr<Call> NewHealthWatchCall(CallStart start);

}  // namespace tenure::broker

#endif  // TENURE_BROKER_SERVICE_CALLS_H_
