#include "tenure/group.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <optional>

#include "client/cpp/log.h"
#include "client/cpp/messages.h"
#include "client/cpp/origin.h"
#include "proto/limits.h"
#include "proto/status_macros.h"
#include "proto/text.h"
#include "tenure/v1/group.pb.h"

namespace tenure {
namespace {

template <typename Response, typename Request>
absl::StatusOr<GroupInfo> CallForGroup(const sdk::Origin& origin, Request request,
                                       const sdk::CallOptions& options = {}) {
  request.set_name(origin.group);
  TENURE_ASSIGN_OR_RETURN(const Response response,
                          origin.caller().Call<Response>(request, options));
  return sdk::Decode(response.group());
}

absl::StatusOr<v1::ListMembersResponse> ListMembers(const sdk::Origin& origin,
                                                    const MemberOptions& options, Duration wait,
                                                    const std::stop_token& stop) {
  v1::ListMembersRequest request;
  request.set_name(origin.group);
  request.set_order(static_cast<v1::MemberOrder>(options.order));
  request.set_start(options.start);
  request.set_limit(options.page_size);
  return origin.caller().Call<v1::ListMembersResponse>(request, {.wait = wait, .stop = stop});
}

// Like sdk::WaitAs, but refuses a wait that a blocked member would make endless.
template <typename Wait>
std::invoke_result_t<Wait, std::stop_token> WaitOnMembers(sdk::Origin& origin,
                                                          const std::stop_token& stop,
                                                          const Wait& wait) {
  return sdk::WaitAs(origin.parent.get(), stop,
                     [&](const std::stop_token& either) -> decltype(wait(either)) {
                       if (origin.parent) TENURE_RETURN_IF_ERROR(origin.trail.CheckNotBlocked());
                       return wait(either);
                     });
}

absl::StatusOr<GroupInfo> AwaitCompletion(const sdk::Origin& origin,
                                          const GroupWaitOptions& options,
                                          const std::stop_token& stop) {
  const sdk::Instant end = sdk::After(sdk::Clock::now(), options.limit);
  std::optional<GroupCounts> shown;
  v1::GetGroupRequest request;
  Duration wait = options.progress ? Duration::zero() : kForever;
  while (true) {
    TENURE_ASSIGN_OR_RETURN(
        GroupInfo group,
        CallForGroup<v1::GetGroupResponse>(
            origin, request,
            {.wait = std::min(wait, sdk::Until(end)), .persist_until = end, .stop = stop}));
    const bool changed = options.progress && shown != group.counts;
    if (changed) options.progress(shown.emplace(group.counts));
    if (group.complete || sdk::Clock::now() >= end) return group;
    // After a change it waits a moment for completion alone, which bounds the rate of calls.
    wait = changed ? Duration(kMinProgressInterval) : kForever;
    request.clear_seen();
    if (shown && !changed) sdk::Encode(*shown, request.mutable_seen());
  }
}

}  // namespace

absl::Status GroupInfo::ToStatus() const {
  const bool cancelled = cancel_reason != EndReason::kNone;
  if (complete && !cancelled && counts.succeeded == counts.total) return absl::OkStatus();
  const auto error = [&](absl::StatusCode code, const std::string& what) {
    return absl::Status(
        code, absl::StrCat("group ", Quoted(name), " ", what, ": of ", counts.total, " tasks, ",
                           counts.succeeded, " succeeded, ", counts.failed, " failed and ",
                           counts.cancelled, " were cancelled"));
  };
  if (!complete) return error(absl::StatusCode::kDeadlineExceeded, "is not complete yet");
  if (!cancelled) return error(absl::StatusCode::kAborted, "did not succeed");
  return error(absl::StatusCode::kCancelled, "was cancelled (" + Name(cancel_reason) + ")");
}

const std::string& Group::name() const { return origin_->group; }

absl::StatusOr<GroupInfo> Group::Info() const {
  return CallForGroup<v1::GetGroupResponse>(*origin_, v1::GetGroupRequest());
}

absl::StatusOr<GroupInfo> Group::Seal() const {
  origin_->core->submitter.Flush();
  TENURE_RETURN_IF_ERROR(origin_->trail.TakeUnseenFailure());
  return CallForGroup<v1::SealGroupResponse>(*origin_, v1::SealGroupRequest());
}

absl::StatusOr<GroupInfo> Group::Cancel() const {
  return CallForGroup<v1::CancelGroupResponse>(*origin_, v1::CancelGroupRequest());
}

absl::StatusOr<GroupInfo> Group::Wait(const GroupWaitOptions& options) const {
  return WaitOnMembers(*origin_, options.stop, [&](const std::stop_token& stop) {
    return AwaitCompletion(*origin_, options, stop);
  });
}

absl::StatusOr<GroupInfo> Group::Join(const GroupWaitOptions& options) const {
  // The slot is free for the seal too, as the submits may be waiting for room under a cap.
  return WaitOnMembers(*origin_, options.stop,
                       [&](const std::stop_token& stop) -> absl::StatusOr<GroupInfo> {
                         TENURE_RETURN_IF_ERROR(Seal().status());
                         return AwaitCompletion(*origin_, options, stop);
                       });
}

absl::StatusOr<std::vector<std::string>> Group::Members(const MemberOptions& options) const {
  TENURE_ASSIGN_OR_RETURN(const auto page, ListMembers(*origin_, options, {}, options.stop));
  return sdk::Decode(page.task_ids());
}

absl::Status Group::ForEachResult(const ResultFunction& each, const MemberOptions& options) const {
  MemberOptions next = options;
  const auto list = [&](const std::stop_token& stop) {
    return ListMembers(*origin_, next, kForever, stop);
  };
  while (true) {
    TENURE_ASSIGN_OR_RETURN(const auto page, WaitOnMembers(*origin_, options.stop, list));
    if (page.task_ids().empty() && page.group().complete()) return absl::OkStatus();
    const std::vector<std::string> ids = sdk::Decode(page.task_ids());
    const auto receipt = sdk::Receipt::OfExisting(origin_->core->link, ids);
    for (uint32_t i = 0; i < ids.size(); ++i) receipt->Watch(i);
    for (uint32_t i = 0; i < ids.size(); ++i) {
      if (options.stop.stop_requested()) return sdk::WaitStopped();
      auto outcome = Task(receipt, i, origin_->parent).Wait(kForever, options.stop);
      if (absl::IsNotFound(outcome.status())) continue;
      TENURE_RETURN_IF_ERROR(outcome.status());
      TENURE_RETURN_IF_ERROR(each(ids[i], *std::move(outcome)));
    }
    next.start += ids.size();
  }
}

ScopedGroup::~ScopedGroup() {
  const absl::Status status = Cancel().status();
  if (status.ok() || absl::IsNotFound(status)) return;
  sdk::Log(origin()->core->log,
           absl::StrCat("can't cancel group ", Quoted(name()), ": ", status.message()));
}

}  // namespace tenure
