#include "broker/testing/scripted_worker.h"

#include <algorithm>
#include <stdexcept>

#include "broker/testing/text_proto.h"

namespace tenure::broker {

ScriptedWorker::ScriptedWorker(SimulatedBroker& broker, std::string id, Options options)
    : broker_(broker), id_(std::move(id)), options_(std::move(options)) {
  Connect();
}

void ScriptedWorker::Connect() {
  link_ = std::make_shared<WorkerLink>(broker_.loop().context(), [] {});
  life_ = broker_.life();
  end_.reset();
  v1::WorkRequest request;
  v1::Hello& hello = *request.mutable_hello();
  hello.set_worker_id(id_);
  hello.set_connection(++count_);
  hello.mutable_queues()->Add(options_.queues.begin(), options_.queues.end());
  for (const v1::Lease& lease : leases_) hello.add_held_leases(lease.token());
  request.mutable_credit()->set_slots(options_.slots);
  request.mutable_credit()->set_prefetch_tasks(options_.prefetch);
  request.mutable_credit()->set_prefetch_bytes(options_.prefetch_bytes);
  Send(std::move(request));
}

void ScriptedWorker::Disconnect() {
  if (!connected()) return;
  link_->Close(absl::CancelledError());
  broker_.Post([link = std::move(link_)](Loop& loop) { loop.workers().Receive(link, nullptr); });
  broker_.Settle();
}

void ScriptedWorker::Send(const std::string& text) { Send(FromText<v1::WorkRequest>(text)); }

void ScriptedWorker::Send(v1::WorkRequest request) {
  if (!connected()) throw std::logic_error(id_ + " has no stream");
  broker_.Post([link = link_, request = std::make_shared<v1::WorkRequest>(std::move(request))](
                   Loop& loop) { loop.workers().Receive(link, request); });
  Read();
}

void ScriptedWorker::Heartbeat() {
  v1::WorkRequest request;
  request.set_heartbeat(++count_);
  if (connected() && !frozen) Send(std::move(request));
}

void ScriptedWorker::Read() {
  // A pull may start a read of the store, so only two empty ones in a row show the end.
  for (int empty_pulls = 0; empty_pulls < 2;) {
    broker_.Settle();
    if (!connected() || frozen) return;
    const Outgoing outgoing = link_->Pull();
    if (outgoing.end) end_ = outgoing.end;
    empty_pulls = outgoing.message == nullptr ? empty_pulls + 1 : 0;
    if (outgoing.message == nullptr) continue;
    const auto& response = static_cast<const v1::WorkResponse&>(*outgoing.message);
    leases_.insert(leases_.end(), response.leases().begin(), response.leases().end());
    for (const v1::Stop& stop : response.stops()) stops_[stop.lease()] = stop.reason();
    refusals_ += response.refused_leases_size();
  }
}

void ScriptedWorker::Report(const std::string& task, const std::string& text) {
  v1::WorkRequest request;
  *request.add_reports() = FromText<v1::Report>(text);
  request.mutable_reports(0)->set_lease(lease(task).token());
  Forget(task);
  Send(std::move(request));
}

void ScriptedWorker::Succeed(const std::string& task, const std::string& result) {
  Report(task, "outcome: ATTEMPT_OUTCOME_SUCCEEDED result: '" + result + "'");
}

void ScriptedWorker::Fail(const std::string& task, const std::string& error) {
  Report(task, "outcome: ATTEMPT_OUTCOME_FAILED error: '" + error + "'");
}

std::vector<std::string> ScriptedWorker::RunAll() {
  std::vector<std::string> order;
  for (Read(); !leases_.empty(); Succeed(order.back())) order.push_back(leases_.front().payload());
  return order;
}

std::vector<std::string> ScriptedWorker::held() {
  Read();
  std::vector<std::string> tasks;
  tasks.reserve(leases_.size());
  for (const v1::Lease& lease : leases_) tasks.push_back(lease.payload());
  return tasks;
}

const v1::Lease& ScriptedWorker::lease(const std::string& task) {
  Read();
  for (const v1::Lease& lease : leases_) {
    if (lease.payload() == task) return lease;
  }
  throw std::logic_error(id_ + " doesn't hold " + task);
}

std::optional<v1::StopReason> ScriptedWorker::stop(const std::string& task) {
  const auto stop = stops_.find(lease(task).token());
  return stop == stops_.end() ? std::nullopt : std::optional(stop->second);
}

void ScriptedWorker::Forget(const std::string& task) {
  const v1::Lease* forgotten = &lease(task);
  leases_.erase(leases_.begin() + (forgotten - leases_.data()));
}

int ScriptedWorker::refusals() {
  Read();
  return refusals_;
}

std::optional<absl::Status> ScriptedWorker::stream_end() {
  Read();
  return end_;
}

}  // namespace tenure::broker
