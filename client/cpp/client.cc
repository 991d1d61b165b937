#include "tenure/client.h"

#include <absl/strings/str_cat.h>

#include <string>
#include <utility>

#include "client/cpp/failure_ledger.h"
#include "client/cpp/link.h"
#include "client/cpp/log.h"
#include "client/cpp/messages.h"
#include "client/cpp/receipt.h"
#include "client/cpp/submitter.h"
#include "proto/arena_message.h"
#include "proto/limits.h"
#include "proto/status_macros.h"
#include "proto/validation.h"

namespace tenure {
namespace {

// A thread's scratch message gives back the memory of a larger payload.
constexpr size_t kMaxScratchBytes = 2 * kMiB;

absl::Status ValidateClientOptions(const ClientOptions& options) {
  if (options.give_up_after <= Duration::zero() || options.give_up_after > kMaxSubmitWait) {
    return absl::InvalidArgumentError(absl::StrCat("give_up_after must be above zero and at most ",
                                                   sdk::DurationText(kMaxSubmitWait)));
  }
  if (options.connect_timeout <= Duration::zero()) {
    return absl::InvalidArgumentError("connect_timeout must be above zero");
  }
  return absl::OkStatus();
}

}  // namespace

class sdk::ClientCore {
 public:
  explicit ClientCore(ClientOptions options)
      : link(std::make_shared<Link>(options)),
        status(link->brokers.status().ok() ? ValidateClientOptions(options)
                                           : link->brokers.status()),
        log(std::move(options.log)),
        submitter(link, failures) {}

  Submitter::Place Submit(const v1::SubmitBatchesRequest& one_batch) {
    const v1::Batch& batch = one_batch.batches(0);
    const absl::Status valid = status.ok() ? Validate(batch) : status;
    return valid.ok() ? submitter.Add(one_batch) : submitter.Refuse(batch.tasks_size(), valid);
  }

  const std::shared_ptr<Link> link;
  // Whether the options are good.
  const absl::Status status;
  const LogFunction log;
  FailureLedger failures;
  Submitter submitter;
};

Client::Client(ClientOptions options)
    : core_(std::make_unique<sdk::ClientCore>(std::move(options))) {}

Client::~Client() {
  core_->submitter.Close();
  core_->link->closed = true;
  core_->link->awaiter.Close();
  for (const std::string& line : core_->failures.TakeUnseen()) sdk::Log(core_->log, line);
}

Task Client::Submit(std::string_view queue, std::string_view payload, const TaskOptions& options) {
  // A cleared message keeps its memory, so the usual submit allocates nothing.
  thread_local v1::SubmitBatchesRequest scratch;
  scratch.Clear();
  sdk::Encode(queue, payload, options, scratch.add_batches()->add_tasks());
  auto [receipt, index] = core_->Submit(scratch);
  if (payload.size() > kMaxScratchBytes) v1::SubmitBatchesRequest().Swap(&scratch);
  return {std::move(receipt), index};
}

std::vector<Task> Client::SubmitBatch(const std::vector<NewTask>& tasks) {
  if (tasks.empty()) return {};
  const auto request = NewArenaMessage<v1::SubmitBatchesRequest>();
  v1::Batch* batch = request->add_batches();
  for (const NewTask& task : tasks) {
    sdk::Encode(task.queue, task.payload, task.options, batch->add_tasks());
  }
  const auto [receipt, first] = core_->Submit(*request);
  std::vector<Task> futures;
  futures.reserve(tasks.size());
  for (uint32_t i = 0; i < tasks.size(); ++i) futures.emplace_back(receipt, first + i);
  return futures;
}

absl::Status Client::Flush() {
  core_->submitter.Flush();
  return core_->failures.TakeSummary();
}

Task Client::Attach(std::string_view task_id) {
  auto receipt = std::make_shared<sdk::Receipt>(core_->link);
  absl::Status valid = core_->status.ok() ? sdk::ValidateTaskId(task_id) : core_->status;
  if (valid.ok()) {
    auto found = std::make_shared<v1::SubmitBatchesResponse>();
    found->add_task_ids(std::string(task_id));
    found->add_existing(0);
    receipt->Settle(std::move(found), {});
  } else {
    receipt->Settle(nullptr, {{0, 1, std::move(valid)}});
  }
  return {std::move(receipt), 0};
}

absl::StatusOr<TaskInfo> Client::Lookup(std::string_view task_id, const LookupOptions& options) {
  TENURE_RETURN_IF_ERROR(core_->status);
  return core_->link->caller.Lookup(task_id, options);
}

absl::StatusOr<TaskInfo> Client::Cancel(std::string_view task_id) {
  TENURE_RETURN_IF_ERROR(core_->status);
  return core_->link->caller.Cancel(task_id);
}

absl::StatusOr<TaskInfo> Client::Run(std::string_view queue, std::string_view payload,
                                     const TaskOptions& options, const std::stop_token& stop) {
  v1::NewTask task;
  sdk::Encode(queue, payload, options, &task);
  const absl::Status valid = core_->status.ok() ? Validate(task) : core_->status;
  if (!valid.ok()) return sdk::Refused(valid);
  return core_->link->caller.Run(std::move(task), stop);
}

absl::Status Client::Health() {
  TENURE_RETURN_IF_ERROR(core_->status);
  return core_->link->caller.Health();
}

}  // namespace tenure
