#include "tenure/admin.h"

#include <functional>
#include <utility>

#include "client/cpp/admin_messages.h"
#include "client/cpp/messages.h"
#include "client/cpp/origin.h"
#include "proto/status_macros.h"
#include "proto/validation.h"

namespace tenure {
namespace {

// Fetches every page. `items` is the response's list, and `key` what the next page starts after.
template <typename Request, typename Response, typename Item, typename Key>
auto ListAll(sdk::Caller& caller,
             const google::protobuf::RepeatedPtrField<Item>& (Response::*items)() const, Key key)
    -> absl::StatusOr<std::vector<decltype(sdk::Decode(std::declval<const Item&>()))>> {
  std::vector<decltype(sdk::Decode(std::declval<const Item&>()))> all;
  Request request;
  while (true) {
    TENURE_ASSIGN_OR_RETURN(const Response response, caller.Call<Response>(request));
    const auto& page = (response.*items)();
    if (page.empty()) return all;
    for (const Item& item : page) all.push_back(sdk::Decode(item));
    *request.mutable_after() = std::invoke(key, *page.rbegin());
  }
}

absl::StatusOr<uint64_t> ChangeTasks(sdk::Caller& caller, v1::TaskAction action,
                                     const TaskFilter& filter, const std::stop_token& stop) {
  v1::ChangeTasksRequest request;
  sdk::Encode(filter, request.mutable_filter());
  request.set_action(action);
  TENURE_ASSIGN_OR_RETURN(const auto response, caller.Call<v1::ChangeTasksResponse>(
                                                   request, {.may_run_long = true, .stop = stop}));
  return response.count();
}

}  // namespace

absl::StatusOr<TaskPage> Admin::ListTasks(const TaskFilter& filter, const PageOptions& page) const {
  v1::ListTasksRequest request;
  sdk::Encode(filter, request.mutable_filter());
  request.set_limit(page.limit);
  request.set_cursor(page.cursor);
  TENURE_ASSIGN_OR_RETURN(auto response, origin_->caller().Call<v1::ListTasksResponse>(request));
  TaskPage found{.cursor = response.cursor()};
  for (v1::Task& task : *response.mutable_tasks()) found.tasks.push_back(sdk::Decode(task));
  return found;
}

absl::StatusOr<uint64_t> Admin::Redrive(const TaskFilter& filter,
                                        const std::stop_token& stop) const {
  return ChangeTasks(origin_->caller(), v1::TASK_ACTION_REDRIVE, filter, stop);
}

absl::StatusOr<uint64_t> Admin::Cancel(const TaskFilter& filter,
                                       const std::stop_token& stop) const {
  return ChangeTasks(origin_->caller(), v1::TASK_ACTION_CANCEL, filter, stop);
}

absl::StatusOr<uint64_t> Admin::Purge(const TaskFilter& filter, const std::stop_token& stop) const {
  return ChangeTasks(origin_->caller(), v1::TASK_ACTION_PURGE, filter, stop);
}

absl::StatusOr<QueueInfo> Admin::UpdateQueue(std::string_view name,
                                             const QueueSettings& settings) const {
  v1::UpdateQueueRequest request;
  request.set_name(std::string(name));
  TENURE_RETURN_IF_ERROR(sdk::Encode(settings, request.mutable_settings()));
  TENURE_ASSIGN_OR_RETURN(const auto response,
                          origin_->caller().Call<v1::UpdateQueueResponse>(request));
  return sdk::Decode(response.queue());
}

absl::StatusOr<QueueInfo> Admin::PauseQueue(std::string_view name) const {
  return UpdateQueue(name, {.paused = true});
}

absl::StatusOr<QueueInfo> Admin::ResumeQueue(std::string_view name) const {
  return UpdateQueue(name, {.paused = false});
}

absl::StatusOr<QueueInfo> Admin::GetQueue(std::string_view name) const {
  // An empty name would list them all.
  TENURE_RETURN_IF_ERROR(ValidateName("queue name", name));
  v1::ListQueuesRequest request;
  request.set_name(std::string(name));
  TENURE_ASSIGN_OR_RETURN(const auto response,
                          origin_->caller().Call<v1::ListQueuesResponse>(request));
  if (response.queues().empty()) return absl::InternalError("the broker's answer is malformed");
  return sdk::Decode(response.queues(0));
}

absl::StatusOr<std::vector<QueueInfo>> Admin::ListQueues() const {
  return ListAll<v1::ListQueuesRequest>(origin_->caller(), &v1::ListQueuesResponse::queues,
                                        &v1::Queue::name);
}

absl::StatusOr<LimitInfo> Admin::SetLimit(const LimitName& name,
                                          const LimitSettings& settings) const {
  v1::UpdateLimitRequest request;
  sdk::Encode(name, request.mutable_name());
  sdk::Encode(settings, request.mutable_settings());
  TENURE_ASSIGN_OR_RETURN(const auto response,
                          origin_->caller().Call<v1::UpdateLimitResponse>(request));
  return sdk::Decode(response.limit());
}

absl::StatusOr<LimitInfo> Admin::PauseLimit(const LimitName& name) const {
  return SetLimit(name, {.paused = true});
}

absl::StatusOr<LimitInfo> Admin::ResumeLimit(const LimitName& name) const {
  return SetLimit(name, {.paused = false});
}

absl::StatusOr<bool> Admin::DeleteLimit(const LimitName& name) const {
  v1::DeleteLimitRequest request;
  sdk::Encode(name, request.mutable_name());
  TENURE_ASSIGN_OR_RETURN(const auto response,
                          origin_->caller().Call<v1::DeleteLimitResponse>(request));
  return response.deleted();
}

absl::StatusOr<std::vector<LimitInfo>> Admin::ListLimits() const {
  return ListAll<v1::ListLimitsRequest>(origin_->caller(), &v1::ListLimitsResponse::limits,
                                        &v1::Limit::name);
}

absl::StatusOr<ScheduleInfo> Admin::SetSchedule(const Schedule& schedule) const {
  v1::SetScheduleRequest request;
  TENURE_RETURN_IF_ERROR(sdk::Encode(schedule, request.mutable_schedule()));
  TENURE_ASSIGN_OR_RETURN(const auto response,
                          origin_->caller().Call<v1::SetScheduleResponse>(request));
  return sdk::Decode(response.status());
}

absl::StatusOr<bool> Admin::DeleteSchedule(std::string_view name) const {
  v1::DeleteScheduleRequest request;
  request.set_name(std::string(name));
  TENURE_ASSIGN_OR_RETURN(const auto response,
                          origin_->caller().Call<v1::DeleteScheduleResponse>(request));
  return response.deleted();
}

absl::StatusOr<std::vector<ScheduleInfo>> Admin::ListSchedules() const {
  return ListAll<v1::ListSchedulesRequest>(
      origin_->caller(), &v1::ListSchedulesResponse::schedules,
      [](const v1::ScheduleStatus& status) { return status.schedule().name(); });
}

absl::StatusOr<std::vector<GroupInfo>> Admin::ListGroups() const {
  return ListAll<v1::ListGroupsRequest>(origin_->caller(), &v1::ListGroupsResponse::groups,
                                        &v1::Group::name);
}

absl::StatusOr<std::vector<WorkerInfo>> Admin::ListWorkers() const {
  return ListAll<v1::ListWorkersRequest>(origin_->caller(), &v1::ListWorkersResponse::workers,
                                         &v1::Worker::id);
}

absl::StatusOr<MailboxInfo> Admin::GetMailbox(std::string_view key) const {
  v1::GetMailboxRequest request;
  request.set_mailbox(std::string(key));
  TENURE_ASSIGN_OR_RETURN(const auto response,
                          origin_->caller().Call<v1::GetMailboxResponse>(request));
  return MailboxInfo{response.state(), response.length(), response.head_task_id()};
}

absl::StatusOr<std::vector<std::string>> Admin::ListNamespaces() const {
  v1::ListNamespacesRequest request;
  TENURE_ASSIGN_OR_RETURN(const auto response,
                          origin_->caller().Call<v1::ListNamespacesResponse>(request));
  return sdk::Decode(response.names());
}

}  // namespace tenure
