// The API's rules for requests. The broker enforces them, and the SDK checks them before it sends,
// so that one bad task can't end a stream that others share.
//
// Every error is INVALID_ARGUMENT and names the value and the rule.
#ifndef TENURE_PROTO_VALIDATION_H_
#define TENURE_PROTO_VALIDATION_H_

#include <absl/status/status.h>

#include <cstddef>
#include <string_view>

#include "tenure/v1/broker.pb.h"

namespace tenure {

// `what` names the value in the error, as in "queue name".
absl::Status ValidateName(std::string_view what, std::string_view name);
absl::Status ValidateSize(std::string_view what, size_t bytes, size_t limit_bytes);
absl::Status ValidateCount(std::string_view what, size_t count, size_t limit);
absl::Status ValidateDuration(std::string_view what, const google::protobuf::Duration& duration);

absl::Status ValidateKey(std::string_view what, std::string_view key);
absl::Status ValidateLimitName(std::string_view name, std::string_view key);

absl::Status Validate(const v1::TaskOptions& options);
// A task on its own, so with no input by place.
absl::Status Validate(const v1::NewTask& task);
absl::Status Validate(const v1::Batch& batch);
absl::Status Validate(const v1::WorkRequest& request);

// Checks the result, follow-ups and state of a report of success. An error fails its task, and not
// the stream.
absl::Status ValidateSuccess(const v1::Report& report);

// Checks the request but not its batches, which are refused one by one.
absl::Status ValidateEnvelope(const v1::SubmitBatchesRequest& request);

}  // namespace tenure

#endif  // TENURE_PROTO_VALIDATION_H_
