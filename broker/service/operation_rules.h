// The rules for requests that only the broker checks. Each has a call to itself, so a bad one harms
// no other. Every error is INVALID_ARGUMENT.
#ifndef TENURE_BROKER_SERVICE_OPERATION_RULES_H_
#define TENURE_BROKER_SERVICE_OPERATION_RULES_H_

#include <absl/status/status.h>

#include "tenure/v1/admin.pb.h"
#include "tenure/v1/event.pb.h"
#include "tenure/v1/group.pb.h"

namespace tenure::broker {

absl::Status CheckRules(const v1::CreateGroupRequest& request);
absl::Status CheckRules(const v1::GetGroupRequest& request);
absl::Status CheckRules(const v1::ListMembersRequest& request);
absl::Status CheckRules(const v1::ListTasksRequest& request);
absl::Status CheckRules(const v1::ChangeTasksRequest& request);
absl::Status CheckRules(const v1::UpdateQueueRequest& request);
absl::Status CheckRules(const v1::ListQueuesRequest& request);
absl::Status CheckRules(const v1::UpdateLimitRequest& request);
absl::Status CheckRules(const v1::SetScheduleRequest& request);
absl::Status CheckRules(const v1::GetMailboxRequest& request);
absl::Status CheckRules(const v1::WatchRequest& request);

// The others only look up a name, and any name will do for that.
inline absl::Status CheckRules(const google::protobuf::Message& /*request*/) {
  return absl::OkStatus();
}

}  // namespace tenure::broker

#endif  // TENURE_BROKER_SERVICE_OPERATION_RULES_H_
