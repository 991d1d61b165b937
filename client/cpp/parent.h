// What the client needs to know of the attempt whose children it submits.
#ifndef TENURE_CLIENT_CPP_PARENT_H_
#define TENURE_CLIENT_CPP_PARENT_H_

#include <absl/status/status.h>

#include <stop_token>
#include <type_traits>

#include "client/cpp/either_stop.h"
#include "proto/status_macros.h"
#include "tenure/v1/task.pb.h"

namespace tenure::sdk {

// The worker implements it. Thread-safe, and may outlive its attempt.
class Parent {
 public:
  virtual ~Parent() = default;

  virtual const v1::Parent& fence() const = 0;
  virtual std::stop_token stop_token() const = 0;

  // Gives up the attempt's slot. If that works, Resume must follow, and waits to take one back.
  virtual absl::Status Park() = 0;
  virtual void Resume() = 0;
};

// Returns `wait(stop)`. With a `parent`, its slot is free meanwhile, and its stop ends the wait
// too.
template <typename Wait>
std::invoke_result_t<Wait, std::stop_token> WaitAs(Parent* parent, const std::stop_token& stop,
                                                   const Wait& wait) {
  if (parent == nullptr) return wait(stop);
  const EitherStop either(stop, parent->stop_token());
  TENURE_RETURN_IF_ERROR(parent->Park());
  auto result = wait(either.token());
  parent->Resume();
  return result;
}

}  // namespace tenure::sdk

#endif  // TENURE_CLIENT_CPP_PARENT_H_
