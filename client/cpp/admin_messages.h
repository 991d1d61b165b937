// Between Admin's types and the messages of admin.proto.
#ifndef TENURE_CLIENT_CPP_ADMIN_MESSAGES_H_
#define TENURE_CLIENT_CPP_ADMIN_MESSAGES_H_

#include <absl/status/status.h>

#include "tenure/admin.h"
#include "tenure/v1/admin.pb.h"

namespace tenure::sdk {

// `out` must be clear. The broker validates it.
void Encode(const TaskFilter& filter, v1::TaskFilter* out);
void Encode(const LimitName& name, v1::LimitName* out);
void Encode(const LimitSettings& settings, v1::LimitSettings* out);
absl::Status Encode(const QueueSettings& settings, v1::QueueSettings* out);
absl::Status Encode(const Schedule& schedule, v1::Schedule* out);

QueueInfo Decode(const v1::Queue& queue);
LimitInfo Decode(const v1::Limit& limit);
ScheduleInfo Decode(const v1::ScheduleStatus& status);
WorkerInfo Decode(const v1::Worker& worker);

}  // namespace tenure::sdk

#endif  // TENURE_CLIENT_CPP_ADMIN_MESSAGES_H_
