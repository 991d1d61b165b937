#include "tenure/client.h"

#include <string>
#include <utility>

#include "client/cpp/log.h"
#include "client/cpp/messages.h"
#include "client/cpp/origin.h"
#include "client/cpp/receipt.h"
#include "client/cpp/watcher.h"
#include "proto/status_macros.h"
#include "proto/validation.h"

namespace tenure {

Client::Client(const ClientOptions& options) : origin_(std::make_shared<sdk::Origin>(options)) {}

Client::~Client() {
  sdk::ClientCore& core = *origin_->core;
  core.submitter.Close();
  core.link->caller.Close();
  core.link->awaiter.Close();
  for (const std::string& line : core.failures.TakeUnseen()) sdk::Log(core.log, line);
}

absl::Status Client::Flush() {
  origin_->core->submitter.Flush();
  return origin_->core->failures.TakeSummary();
}

Task Client::Attach(std::string_view task_id) {
  const std::shared_ptr<sdk::Link>& link = origin_->core->link;
  absl::Status valid = link->status.ok() ? sdk::ValidateTaskId(task_id) : link->status;
  if (valid.ok()) return {sdk::Receipt::OfExisting(link, {std::string(task_id)}), 0, nullptr};
  auto receipt = std::make_shared<sdk::Receipt>(link);
  receipt->Settle(nullptr, {{0, 1, std::move(valid)}});
  return {std::move(receipt), 0, nullptr};
}

Group Client::AttachGroup(std::string_view name) {
  return Group(std::make_shared<sdk::Origin>(origin_, std::string(name), nullptr));
}

absl::StatusOr<Subscription> Client::Watch(const WatchOptions& options, Observer observer) {
  auto watcher = std::make_unique<sdk::Watcher>(origin_->core->link, options, std::move(observer));
  TENURE_RETURN_IF_ERROR(watcher->Begin());
  return Subscription(std::move(watcher));
}

absl::StatusOr<TaskInfo> Client::Lookup(std::string_view task_id, const LookupOptions& options) {
  return origin_->caller().Lookup(task_id, options);
}

absl::StatusOr<TaskInfo> Client::Cancel(std::string_view task_id) {
  return origin_->caller().Cancel(task_id);
}

absl::StatusOr<TaskInfo> Client::Run(std::string_view queue, std::string_view payload,
                                     const TaskOptions& options, const std::stop_token& stop) {
  v1::NewTask task;
  absl::Status valid = origin_->caller().status();
  valid.Update(sdk::Encode(queue, payload, options, &task));
  valid.Update(Validate(task));
  if (!valid.ok()) return sdk::Refused(valid);
  return origin_->caller().Run(std::move(task), stop);
}

absl::Status Client::Health() { return origin_->caller().Health(); }

}  // namespace tenure
