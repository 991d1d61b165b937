// Between the SDK's public types and the API's messages.
#ifndef TENURE_CLIENT_CPP_MESSAGES_H_
#define TENURE_CLIENT_CPP_MESSAGES_H_

#include <absl/status/status.h>

#include <string_view>

#include "tenure/options.h"
#include "tenure/task_info.h"
#include "tenure/v1/task.pb.h"

namespace tenure::sdk {

// `out` must be clear. It is left for the caller to validate.
void Encode(std::string_view queue, std::string_view payload, const TaskOptions& options,
            v1::NewTask* out);

// These move the bulk out of the message.
Outcome Decode(v1::Outcome& outcome);
TaskInfo Decode(v1::Task& task);

Headers Decode(const google::protobuf::RepeatedPtrField<v1::Header>& headers);

// NOT_FOUND for what no broker could have issued, and which might end a stream if it were sent.
absl::Status ValidateTaskId(std::string_view id);
absl::Status NoSuchTask(std::string_view id);

// The two ways in which a submit fails.
absl::Status Refused(const absl::Status& cause);
absl::Status OutcomeUnknown(const absl::Status& cause);

absl::Status ClientDestroyed();

}  // namespace tenure::sdk

#endif  // TENURE_CLIENT_CPP_MESSAGES_H_
