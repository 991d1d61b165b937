// ListWorkers and GetMailbox.
#include "broker/runtime/operations.h"
#include "proto/status_macros.h"

namespace tenure::broker {
namespace {

constexpr int kMaxShownOfAWorker = 100;

v1::Worker DescribeWorker(const LoopContext& context, const Worker& worker) {
  v1::Worker shown;
  shown.set_id(worker.id);
  shown.set_leases(worker.leases.size());
  ToProto(context.state.now.up - worker.heard_at, shown.mutable_silent_for());
  ToProto(worker.lease_period, shown.mutable_lease_period());
  for (const TaskNumber task : worker.HeldTasks()) {
    if (shown.task_ids_size() == kMaxShownOfAWorker) break;
    shown.add_task_ids(FormatTaskId(context.state.tasks.IdOf(task)));
  }
  if (!worker.session) return shown;
  const Session& session = *context.engine.sessions().Find(*worker.session);
  shown.set_connected(true);
  shown.set_slots(session.credit.slots());
  for (const Session::Subscription& subscription : session.subscriptions) {
    if (shown.queues_size() == kMaxShownOfAWorker) break;
    shown.add_queues(subscription.queue->name);
  }
  return shown;
}

}  // namespace

void Perform(Loop& loop, const v1::ListWorkersRequest& request,
             const Reply<v1::ListWorkersResponse>& reply) {
  const auto& workers = loop.context().state.leases.workers();
  v1::ListWorkersResponse response;
  for (auto each = workers.upper_bound(request.after());
       each != workers.end() && response.workers_size() < int{kMaxListed}; ++each) {
    *response.add_workers() = DescribeWorker(loop.context(), *each->second);
  }
  reply.AfterCommit(loop.context(), std::move(response));
}

void Perform(Loop& loop, const v1::GetMailboxRequest& request,
             const Reply<v1::GetMailboxResponse>& reply) {
  const LoopContext& context = loop.context();
  v1::GetMailboxResponse response;
  const MailboxTable& mailboxes = context.engine.bindings().mailboxes();
  if (const auto mailbox = mailboxes.find(request.mailbox()); mailbox != mailboxes.end()) {
    response.set_length(mailbox->second.size());
    response.set_head_task_id(FormatTaskId(context.state.tasks.IdOf(mailbox->second.head())));
  }
  auto read = [&archive = context.archive, mailbox = request.mailbox(),
               response]() mutable -> absl::StatusOr<v1::GetMailboxResponse> {
    TENURE_ASSIGN_OR_RETURN(const MailboxState state, archive.ReadMailboxState(mailbox));
    response.set_state(*state);
    return std::move(response);
  };
  context.ReadAfterCommit(std::move(read), reply.send);
}

}  // namespace tenure::broker
