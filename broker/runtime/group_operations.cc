// The calls of GroupService.
#include <algorithm>

#include "broker/runtime/operations.h"
#include "proto/status_macros.h"

namespace tenure::broker {
namespace {

// A response that shows the group, or NOT_FOUND.
template <typename Response>
absl::StatusOr<Response> Showing(const Group* group, const std::string& name) {
  if (group == nullptr) return NoSuchGroup(name);
  Response response;
  *response.mutable_group() = group->Describe();
  return response;
}

absl::StatusOr<v1::CreateGroupResponse> CreateGroup(const LoopContext& context,
                                                    const v1::CreateGroupRequest& request) {
  if (context.engine.groups().Find(request.name()) == nullptr) {
    TENURE_RETURN_IF_ERROR(context.environment.headroom.CheckRoomToSubmit());
  }
  TENURE_ASSIGN_OR_RETURN(const auto made, context.engine.parents().CreateGroup(request));
  auto response = Showing<v1::CreateGroupResponse>(made.first, request.name());
  response->set_created(made.second);
  return response;
}

uint64_t ListLength(const Group& group, v1::MemberOrder order) {
  return order == v1::MEMBER_ORDER_COMPLETION ? group.row.ended() : group.row.joined();
}

void SendMembers(const LoopContext& context, const Group& group,
                 const v1::ListMembersRequest& request,
                 const Reply<v1::ListMembersResponse>& reply) {
  const v1::MemberOrder order = std::max(request.order(), v1::MEMBER_ORDER_SUBMIT);
  const uint64_t length = ListLength(group, order);
  const uint64_t begin = std::min(request.start(), length);
  const uint64_t end =
      std::min(length, begin + (request.limit() == 0 ? kMaxListed : request.limit()));
  auto read = [&archive = context.archive, number = group.number, shown = group.Describe(), order,
               begin, end]() -> absl::StatusOr<v1::ListMembersResponse> {
    TENURE_ASSIGN_OR_RETURN(const auto ids, archive.ReadMembers(number, order, begin, end));
    v1::ListMembersResponse response;
    *response.mutable_group() = shown;
    for (const TaskId id : ids) response.add_task_ids(FormatTaskId(id));
    return response;
  };
  context.ReadAfterCommit(std::move(read), reply.send);
}

}  // namespace

void Perform(Loop& loop, const v1::CreateGroupRequest& request,
             const Reply<v1::CreateGroupResponse>& reply) {
  reply.AfterCommit(loop.context(), CreateGroup(loop.context(), request));
}

void Perform(Loop& loop, const v1::SealGroupRequest& request,
             const Reply<v1::SealGroupResponse>& reply) {
  GroupTree& groups = loop.context().engine.groups();
  Group* group = groups.Find(request.name());
  if (group != nullptr) groups.Seal(*group);
  reply.AfterCommit(loop.context(), Showing<v1::SealGroupResponse>(group, request.name()));
}

void Perform(Loop& loop, const v1::CancelGroupRequest& request,
             const Reply<v1::CancelGroupResponse>& reply) {
  GroupTree& groups = loop.context().engine.groups();
  Group* group = groups.Find(request.name());
  if (group != nullptr) groups.Cancel(*group, v1::END_REASON_GROUP_CANCELLED);
  reply.AfterCommit(loop.context(), Showing<v1::CancelGroupResponse>(group, request.name()));
}

void Perform(Loop& loop, const v1::GetGroupRequest& request,
             const Reply<v1::GetGroupResponse>& reply) {
  const LoopContext& context = loop.context();
  const Group* found = context.engine.groups().Find(request.name());
  if (found == nullptr) return reply.AfterCommit(context, NoSuchGroup(request.name()));
  auto has_moved = [request](const Group& group) {
    return request.has_seen() &&
           request.seen().SerializeAsString() != group.counts.SerializeAsString();
  };
  auto answer = [&context, reply, name = request.name()](const Group* group) {
    reply.AfterCommit(context, Showing<v1::GetGroupResponse>(group, name));
  };
  loop.group_waits().Add(reply.caller, ToDuration(request.wait()),
                         {found->number, std::move(has_moved), std::move(answer)});
}

void Perform(Loop& loop, const v1::ListMembersRequest& request,
             const Reply<v1::ListMembersResponse>& reply) {
  const LoopContext& context = loop.context();
  const Group* found = context.engine.groups().Find(request.name());
  if (found == nullptr) return reply.AfterCommit(context, NoSuchGroup(request.name()));
  const auto has_more = [order = request.order(), start = request.start()](const Group& group) {
    return ListLength(group, order) > start;
  };
  auto answer = [&context, request, reply](const Group* group) {
    if (group == nullptr) return reply.AfterCommit(context, NoSuchGroup(request.name()));
    SendMembers(context, *group, request, reply);
  };
  loop.group_waits().Add(reply.caller, ToDuration(request.wait()),
                         {found->number, has_more, std::move(answer)});
}

void Perform(Loop& loop, const v1::ListGroupsRequest& request,
             const Reply<v1::ListGroupsResponse>& reply) {
  const auto& groups = loop.context().engine.groups().by_name();
  v1::ListGroupsResponse response;
  for (auto each = groups.upper_bound(request.after());
       each != groups.end() && response.groups_size() < int{kMaxListed}; ++each) {
    *response.add_groups() = each->second->Describe();
  }
  reply.AfterCommit(loop.context(), std::move(response));
}

}  // namespace tenure::broker
