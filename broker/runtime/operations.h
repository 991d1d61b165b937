// The calls of GroupService and AdminService. Each runs on the loop's thread, with a valid request.
#ifndef TENURE_BROKER_RUNTIME_OPERATIONS_H_
#define TENURE_BROKER_RUNTIME_OPERATIONS_H_

#include <absl/status/statusor.h>

#include <atomic>
#include <functional>
#include <memory>
#include <utility>

#include "broker/runtime/loop.h"
#include "tenure/v1/admin.pb.h"
#include "tenure/v1/group.pb.h"

namespace tenure::broker {

template <typename Response>
struct Reply {
  // Answers once all that the state holds now is durable.
  void AfterCommit(const LoopContext& context, absl::StatusOr<Response> response) const {
    context.pipeline.AfterCommit(
        [send = send, response = std::move(response)]() mutable { send(std::move(response)); });
  }

  // Call it at most once, from any thread.
  std::function<void(absl::StatusOr<Response>)> send;
  Caller caller = nullptr;
  // Set once nobody waits for the answer.
  std::shared_ptr<const std::atomic<bool>> dropped = std::make_shared<std::atomic<bool>>(false);
};

// In group_operations.cc.
void Perform(Loop& loop, const v1::CreateGroupRequest& request,
             const Reply<v1::CreateGroupResponse>& reply);
void Perform(Loop& loop, const v1::SealGroupRequest& request,
             const Reply<v1::SealGroupResponse>& reply);
void Perform(Loop& loop, const v1::CancelGroupRequest& request,
             const Reply<v1::CancelGroupResponse>& reply);
void Perform(Loop& loop, const v1::GetGroupRequest& request,
             const Reply<v1::GetGroupResponse>& reply);
void Perform(Loop& loop, const v1::ListMembersRequest& request,
             const Reply<v1::ListMembersResponse>& reply);
void Perform(Loop& loop, const v1::ListGroupsRequest& request,
             const Reply<v1::ListGroupsResponse>& reply);

// In setting_operations.cc.
void Perform(Loop& loop, const v1::UpdateQueueRequest& request,
             const Reply<v1::UpdateQueueResponse>& reply);
void Perform(Loop& loop, const v1::ListQueuesRequest& request,
             const Reply<v1::ListQueuesResponse>& reply);
void Perform(Loop& loop, const v1::UpdateLimitRequest& request,
             const Reply<v1::UpdateLimitResponse>& reply);
void Perform(Loop& loop, const v1::DeleteLimitRequest& request,
             const Reply<v1::DeleteLimitResponse>& reply);
void Perform(Loop& loop, const v1::ListLimitsRequest& request,
             const Reply<v1::ListLimitsResponse>& reply);
void Perform(Loop& loop, const v1::SetScheduleRequest& request,
             const Reply<v1::SetScheduleResponse>& reply);
void Perform(Loop& loop, const v1::DeleteScheduleRequest& request,
             const Reply<v1::DeleteScheduleResponse>& reply);
void Perform(Loop& loop, const v1::ListSchedulesRequest& request,
             const Reply<v1::ListSchedulesResponse>& reply);

// In inspections.cc.
void Perform(Loop& loop, const v1::ListWorkersRequest& request,
             const Reply<v1::ListWorkersResponse>& reply);
void Perform(Loop& loop, const v1::GetMailboxRequest& request,
             const Reply<v1::GetMailboxResponse>& reply);

// In task_listing.cc and bulk_change.cc.
void Perform(Loop& loop, const v1::ListTasksRequest& request,
             const Reply<v1::ListTasksResponse>& reply);
void Perform(Loop& loop, const v1::ChangeTasksRequest& request,
             const Reply<v1::ChangeTasksResponse>& reply);

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_OPERATIONS_H_
