#include "client/cli/fleet.h"

#include <chrono>

#include "client/cli/console.h"
#include "client/cli/formats.h"
#include "proto/status_macros.h"

namespace tenure::cli {
namespace {

Record WorkerRecord(const WorkerInfo& worker) {
  return {{"id", worker.id},
          {"connected", worker.connected},
          {"queues", worker.queues},
          {"slots", uint64_t{worker.slots}},
          {"leases", uint64_t{worker.leases}},
          {"silent_for",
           DurationText(std::chrono::round<std::chrono::milliseconds>(worker.silent_for))},
          {"lease_period", DurationText(worker.lease_period)},
          {"tasks", worker.task_ids}};
}

}  // namespace

absl::Status ListWorkers(const Invocation& invocation, const NoArguments& /*arguments*/) {
  return PrintAll(invocation, invocation.admin().ListWorkers(), WorkerRecord,
                  {"id", "connected", "queues", "slots", "leases", "silent_for", "tasks"});
}

absl::Status ShowMailbox(const Invocation& invocation, const NameArgument& mailbox) {
  TENURE_ASSIGN_OR_RETURN(const MailboxInfo info, invocation.admin().GetMailbox(mailbox.name));
  return PrintRecord(invocation, {{"key", mailbox.name},
                                  {"length", info.length},
                                  {"head", TextOrNull(info.head_task_id)},
                                  BytesField("state", info.state)});
}

absl::Status ListNamespaces(const Invocation& invocation, const NoArguments& /*arguments*/) {
  TENURE_ASSIGN_OR_RETURN(const auto names, invocation.admin().ListNamespaces());
  std::string lines;
  for (const std::string& name : names) {
    lines += invocation.json ? RecordJson({{"name", name}}) : name + "\n";
  }
  return Print(lines);
}

}  // namespace tenure::cli
