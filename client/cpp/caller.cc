#include "client/cpp/caller.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <google/protobuf/wrappers.pb.h>

#include <algorithm>

#include "client/cpp/either_stop.h"
#include "client/cpp/messages.h"
#include "proto/time.h"
#include "proto/validation.h"

namespace tenure::sdk {
namespace {

// Each unary call's request is named after it, and lies in its service's file.
std::string MethodOf(const google::protobuf::Descriptor& request) {
  return absl::StrCat("/", request.file()->service(0)->full_name(), "/",
                      absl::StripSuffix(request.name(), "Request"));
}

}  // namespace

absl::Status Caller::status() const {
  return closing_.stop_requested() ? ClientDestroyed() : options_status_;
}

absl::Status Caller::Invoke(google::protobuf::Message& request, google::protobuf::Message* response,
                            const CallOptions& options) {
  TENURE_RETURN_IF_ERROR(status());
  TENURE_RETURN_IF_ERROR(ValidateStrings(request));
  TENURE_RETURN_IF_ERROR(ValidateSize("request", request.ByteSizeLong(), kMaxBatchBytes));
  const google::protobuf::Descriptor& type = *request.GetDescriptor();
  const google::protobuf::Reflection& fields = *request.GetReflection();
  if (const auto* field = type.FindFieldByName("namespace")) {
    fields.SetString(&request, field, brokers_.namespace_name());
  }
  const Instant start = Clock::now();
  const Instant wait_end = start + std::clamp<Duration>(options.wait, {}, kMaxDuration);
  const auto serialize = [&] {
    if (const auto* field = type.FindFieldByName("wait")) {
      ToProto(Until(wait_end),
              static_cast<google::protobuf::Duration*>(fields.MutableMessage(&request, field)));
    }
    return request.SerializeAsString();
  };
  const Instant patient_from = std::max(wait_end, start + Until(options.persist_until));
  const auto give_up_at = [&] {
    return (brokers_.reached() ? patient_from : start) + std::min(patience_.limit(), options.grace);
  };
  return Unary(MethodOf(type).c_str(), serialize, response, give_up_at, options);
}

absl::StatusOr<TaskInfo> Caller::Lookup(std::string_view task_id, const LookupOptions& options,
                                        Duration grace) {
  TENURE_RETURN_IF_ERROR(status());
  TENURE_RETURN_IF_ERROR(ValidateTaskId(task_id));
  v1::GetTaskRequest request;
  request.set_task_id(std::string(task_id));
  request.set_include_payload(options.include_payload);
  request.set_omit_result(options.omit_result);
  TENURE_ASSIGN_OR_RETURN(
      auto response, Call<v1::GetTaskResponse>(request, {.wait = options.wait, .grace = grace}));
  return Decode(*response.mutable_task());
}

absl::StatusOr<TaskInfo> Caller::Cancel(std::string_view task_id) {
  TENURE_RETURN_IF_ERROR(status());
  TENURE_RETURN_IF_ERROR(ValidateTaskId(task_id));
  v1::CancelRequest request;
  request.set_task_id(std::string(task_id));
  TENURE_ASSIGN_OR_RETURN(auto response, Call<v1::CancelResponse>(request));
  return Decode(*response.mutable_task());
}

absl::Status Caller::Health() {
  TENURE_RETURN_IF_ERROR(status());
  // On the wire a HealthCheckRequest for the whole server is empty, and a HealthCheckResponse is an
  // Int32Value. Linking the real messages would clash with a program that has its own copy.
  constexpr int kServing = 1;
  google::protobuf::Int32Value serving_status;
  const Instant give_up_at = Clock::now() + patience_.connect_timeout();
  TENURE_RETURN_IF_ERROR(Unary(
      "/grpc.health.v1.Health/Check", [] { return std::string(); }, &serving_status,
      [&] { return give_up_at; }, {}));
  if (serving_status.value() == kServing) return absl::OkStatus();
  return absl::UnavailableError("the broker at " + brokers_.address(brokers_.current()) +
                                " is not serving");
}

absl::Status Caller::Unary(const char* method, absl::FunctionRef<std::string()> request,
                           google::protobuf::MessageLite* response,
                           absl::FunctionRef<Instant()> give_up_at, const CallOptions& options) {
  const EitherStop stop(options.stop, closing());
  Redial redial(brokers_.size());
  // The time that a broker has spent on a long call, which doesn't count.
  Duration worked{0};
  absl::Status result;
  do {
    Exchange exchange(channel_, method, {.head = request()},
                      std::min(Clock::now() + redial.connect_limit(), give_up_at() + worked));
    const Instant sent_at = Clock::now();
    result = exchange.Receive(response, options.may_run_long ? kNever : give_up_at(), stop.token());
    if (options.may_run_long) worked += Clock::now() - sent_at;
  } while (absl::IsUnavailable(result) &&
           PauseToRedial(redial, give_up_at() + worked, stop.token()));
  if (result.ok() || !stop.token().stop_requested()) return result;
  return options.stop.stop_requested() ? WaitStopped() : ClientDestroyed();
}

}  // namespace tenure::sdk
