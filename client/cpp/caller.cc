#include "client/cpp/caller.h"

#include <google/protobuf/wrappers.pb.h>

#include <algorithm>

#include "client/cpp/messages.h"
#include "proto/status_macros.h"
#include "proto/time.h"

namespace tenure::sdk {

absl::StatusOr<TaskInfo> Caller::Lookup(std::string_view task_id, const LookupOptions& options) {
  return LookupBy(task_id, options, kForever);
}

// `grace` caps how long past `options.wait` it keeps trying.
absl::StatusOr<TaskInfo> Caller::LookupBy(std::string_view task_id, const LookupOptions& options,
                                          Duration grace) {
  TENURE_RETURN_IF_ERROR(ValidateTaskId(task_id));
  const Instant start = Clock::now();
  const Instant wait_end = start + std::clamp<Duration>(options.wait, {}, kMaxDuration);
  v1::GetTaskRequest request;
  request.set_namespace_(brokers_.namespace_name());
  request.set_task_id(std::string(task_id));
  request.set_include_payload(options.include_payload);
  request.set_omit_result(options.omit_result);
  const auto serialize = [&] {
    ToProto(Until(wait_end), request.mutable_wait());
    return request.SerializeAsString();
  };
  const auto give_up_at = [&] {
    return (brokers_.reached() ? wait_end : start) + std::min(patience_.limit(), grace);
  };
  v1::GetTaskResponse response;
  TENURE_RETURN_IF_ERROR(
      Unary("/tenure.v1.BrokerService/GetTask", serialize, &response, give_up_at));
  return Decode(*response.mutable_task());
}

absl::StatusOr<TaskInfo> Caller::Cancel(std::string_view task_id) {
  TENURE_RETURN_IF_ERROR(ValidateTaskId(task_id));
  const Instant start = Clock::now();
  v1::CancelRequest request;
  request.set_namespace_(brokers_.namespace_name());
  request.set_task_id(std::string(task_id));
  v1::CancelResponse response;
  TENURE_RETURN_IF_ERROR(Unary(
      "/tenure.v1.BrokerService/Cancel", [&] { return request.SerializeAsString(); }, &response,
      [&] { return start + patience_.limit(); }));
  return Decode(*response.mutable_task());
}

absl::Status Caller::Health() {
  // On the wire a HealthCheckRequest for the whole server is empty, and a HealthCheckResponse is an
  // Int32Value. Linking the real messages would clash with a program that has its own copy.
  constexpr int kServing = 1;
  google::protobuf::Int32Value serving_status;
  const Instant give_up_at = Clock::now() + patience_.connect_timeout();
  TENURE_RETURN_IF_ERROR(Unary(
      "/grpc.health.v1.Health/Check", [] { return std::string(); }, &serving_status,
      [&] { return give_up_at; }));
  if (serving_status.value() == kServing) return absl::OkStatus();
  return absl::UnavailableError("the broker at " + brokers_.address(brokers_.current()) +
                                " is not serving");
}

absl::Status Caller::Unary(const char* method, absl::FunctionRef<std::string()> request,
                           google::protobuf::MessageLite* response,
                           absl::FunctionRef<Instant()> give_up_at) {
  Redial redial(brokers_.size());
  absl::Status status;
  do {
    Exchange exchange(channel_, method, {.head = request()},
                      std::min(Clock::now() + redial.connect_limit(), give_up_at()));
    status = exchange.Receive(response, give_up_at());
  } while (absl::IsUnavailable(status) && Pause(redial, give_up_at()));
  return status;
}

bool Caller::Pause(Redial& redial, Instant give_up_at, const std::stop_token& stop) {
  // An attempt with less time than this would hide the real cause behind a timeout of its own.
  constexpr Duration kShortestAttempt = std::chrono::milliseconds(50);
  const Instant last_chance = give_up_at - kShortestAttempt;
  const Instant now = Clock::now();
  return now < last_chance && SleepUntil(std::min(now + redial.NextWait(), last_chance), stop);
}

}  // namespace tenure::sdk
