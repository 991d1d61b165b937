#include "broker/service/methods.h"

#include "broker/service/operation_call.h"
#include "grpc/health/v1/health.pb.h"
#include "tenure/v1/broker.pb.h"

namespace tenure::broker {
namespace {

// The method of that name, in the service of the file that declares `InFile`.
template <typename InFile>
Method Serve(const char* name, std::shared_ptr<Call> (*new_call)(CallStart)) {
  const auto* method = InFile::descriptor()->file()->service(0)->FindMethodByName(name);
  return {method,
          google::protobuf::MessageFactory::generated_factory()->GetPrototype(method->input_type()),
          new_call};
}

}  // namespace

std::vector<std::vector<Method>> ServedMethods() {
  constexpr auto kBroker = Serve<v1::SubmitRequest>;
  constexpr auto kGroups = Serve<v1::Group>;
  constexpr auto kAdmin = Serve<v1::Queue>;
  constexpr auto kHealth = Serve<grpc::health::v1::HealthCheckRequest>;
  return {
      {
          kBroker("Submit", NewSubmitCall),
          kBroker("SubmitBatches", NewSubmitBatchesCall),
          kBroker("SubmitStream", NewSubmitStreamCall),
          kBroker("GetTask", NewGetTaskCall),
          kBroker("Await", NewAwaitCall),
          kBroker("Run", NewRunCall),
          kBroker("Cancel", NewCancelCall),
          kBroker("Watch", NewWatchCall),
          kBroker("Work", NewWorkCall),
      },
      {
          kGroups("CreateGroup",
                  NewOperationCall<v1::CreateGroupRequest, v1::CreateGroupResponse, Adds::kYes>),
          kGroups("SealGroup", NewOperationCall<v1::SealGroupRequest, v1::SealGroupResponse>),
          kGroups("CancelGroup", NewOperationCall<v1::CancelGroupRequest, v1::CancelGroupResponse>),
          kGroups("GetGroup", NewOperationCall<v1::GetGroupRequest, v1::GetGroupResponse>),
          kGroups("ListMembers", NewOperationCall<v1::ListMembersRequest, v1::ListMembersResponse>),
          kGroups("ListGroups", NewOperationCall<v1::ListGroupsRequest, v1::ListGroupsResponse>),
      },
      {
          kAdmin("ListTasks", NewOperationCall<v1::ListTasksRequest, v1::ListTasksResponse>),
          kAdmin("ChangeTasks", NewOperationCall<v1::ChangeTasksRequest, v1::ChangeTasksResponse>),
          kAdmin("UpdateQueue",
                 NewOperationCall<v1::UpdateQueueRequest, v1::UpdateQueueResponse, Adds::kYes>),
          kAdmin("ListQueues", NewOperationCall<v1::ListQueuesRequest, v1::ListQueuesResponse>),
          kAdmin("UpdateLimit",
                 NewOperationCall<v1::UpdateLimitRequest, v1::UpdateLimitResponse, Adds::kYes>),
          kAdmin("DeleteLimit", NewOperationCall<v1::DeleteLimitRequest, v1::DeleteLimitResponse>),
          kAdmin("ListLimits", NewOperationCall<v1::ListLimitsRequest, v1::ListLimitsResponse>),
          kAdmin("SetSchedule",
                 NewOperationCall<v1::SetScheduleRequest, v1::SetScheduleResponse, Adds::kYes>),
          kAdmin("DeleteSchedule",
                 NewOperationCall<v1::DeleteScheduleRequest, v1::DeleteScheduleResponse>),
          kAdmin("ListSchedules",
                 NewOperationCall<v1::ListSchedulesRequest, v1::ListSchedulesResponse>),
          kAdmin("ListWorkers", NewOperationCall<v1::ListWorkersRequest, v1::ListWorkersResponse>),
          kAdmin("GetMailbox", NewOperationCall<v1::GetMailboxRequest, v1::GetMailboxResponse>),
          kAdmin("ListNamespaces", NewListNamespacesCall),
      },
      {
          kHealth("Check", NewHealthCheckCall),
          kHealth("Watch", NewHealthWatchCall),
      },
  };
}

}  // namespace tenure::broker
