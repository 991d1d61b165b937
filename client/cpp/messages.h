// Between the SDK's public types and the API's messages.
#ifndef TENURE_CLIENT_CPP_MESSAGES_H_
#define TENURE_CLIENT_CPP_MESSAGES_H_

#include <absl/status/status.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "proto/time.h"
#include "tenure/group_info.h"
#include "tenure/options.h"
#include "tenure/task_info.h"
#include "tenure/v1/group.pb.h"
#include "tenure/v1/task.pb.h"

namespace tenure::sdk {

// `out` must be clear. It is left for the caller to validate. Waits for the IDs of the inputs, and
// fails if one has none.
absl::Status Encode(std::string_view queue, std::string_view payload, const TaskOptions& options,
                    v1::NewTask* out);
void Encode(const GroupCounts& counts, v1::GroupCounts* out);

// For a duration or a time.
template <typename Message>
auto IfSet(bool set, const Message& message) {
  return set ? std::optional(FromProto(message)) : std::nullopt;
}

// These move the bulk out of the message.
template <typename Message>
Outcome DecodeOutcome(Message& message) {
  return {.state = static_cast<TaskState>(message.state()),
          .reason = static_cast<EndReason>(message.reason()),
          .result = std::move(*message.mutable_result()),
          .error = message.error()};
}
TaskInfo Decode(v1::Task& task);

Headers Decode(const google::protobuf::RepeatedPtrField<v1::Header>& headers);
std::vector<std::string> Decode(const google::protobuf::RepeatedPtrField<std::string>& strings);
TaskOptions Decode(const v1::TaskOptions& options);
TaskOptions DecodeOptions(const v1::NewTask& task);
Progress Decode(const v1::Progress& progress);
GroupInfo Decode(const v1::Group& group);

// INVALID_ARGUMENT if any string, at any depth, is not UTF-8, as no broker could parse it.
absl::Status ValidateStrings(const google::protobuf::Message& message);

// NOT_FOUND for what no broker could have issued, and which might end a stream if it were sent.
absl::Status ValidateTaskId(std::string_view id);
absl::Status NoSuchTask(std::string_view id);

// The two ways in which a submit fails.
absl::Status Refused(const absl::Status& cause);
absl::Status OutcomeUnknown(const absl::Status& cause);

absl::Status ClientDestroyed();
absl::Status WaitStopped();

}  // namespace tenure::sdk

#endif  // TENURE_CLIENT_CPP_MESSAGES_H_
