#include "tests/e2e/raw_api.h"

#include <grpcpp/client_context.h>
#include <grpcpp/create_channel.h>

#include <atomic>

#include "proto/limits.h"
#include "proto/time.h"
#include "tenure/v1/broker.grpc.pb.h"
#include "tests/harness/wait.h"

namespace tenure::e2e {

struct RawCall {
  explicit RawCall(const std::string& address,
                   std::chrono::nanoseconds deadline = harness::kPatience) {
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
    arguments.SetMaxReceiveMessageSize(kMaxMessageBytes);
    stub = v1::BrokerService::NewStub(
        grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));
    context.set_deadline(std::chrono::system_clock::now() + deadline);
  }

  std::unique_ptr<v1::BrokerService::Stub> stub;
  grpc::ClientContext context;
};

absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

absl::StatusOr<v1::SubmitResponse> RawSubmit(const std::string& address,
                                             const v1::SubmitRequest& request) {
  RawCall call(address);
  v1::SubmitResponse response;
  const grpc::Status status = call.stub->Submit(&call.context, request, &response);
  if (!status.ok()) return FromGrpc(status);
  return response;
}

absl::StatusOr<v1::SubmitBatchesResponse> RawSubmit(const std::string& address,
                                                    const v1::SubmitBatchesRequest& request) {
  RawCall call(address);
  v1::SubmitBatchesResponse response;
  const grpc::Status status = call.stub->SubmitBatches(&call.context, request, &response);
  if (!status.ok()) return FromGrpc(status);
  return response;
}

std::string RawRun(const std::string& address, const v1::RunRequest& request,
                   std::chrono::nanoseconds deadline) {
  RawCall call(address, deadline);
  const auto responses = call.stub->Run(&call.context, request);
  std::string id;
  for (v1::RunResponse response; responses->Read(&response);) {
    if (response.has_accepted()) id = response.accepted().task_id();
  }
  responses->Finish();
  return id;
}

struct RawWorker::Stream {
  explicit Stream(const std::string& address) : call(address) {}

  RawCall call;
  std::unique_ptr<grpc::ClientReaderWriter<v1::WorkRequest, v1::WorkResponse>> work =
      call.stub->Work(&call.context);
};

RawWorker::RawWorker(const std::string& address, const std::string& queue,
                     std::chrono::nanoseconds lease_period)
    : stream_(std::make_unique<Stream>(address)) {
  static std::atomic<int> workers = 0;
  v1::WorkRequest request;
  v1::Hello& hello = *request.mutable_hello();
  hello.set_worker_id("raw-" + std::to_string(++workers));
  hello.set_connection(1);
  hello.add_queues(queue);
  ToProto(lease_period, hello.mutable_lease_period());
  stream_->work->Write(request);
}

RawWorker::~RawWorker() { stream_->call.context.TryCancel(); }

std::vector<v1::Lease> RawWorker::Take(uint32_t count) {
  v1::WorkRequest request;
  request.mutable_credit()->set_slots(count);
  stream_->work->Write(request);
  std::vector<v1::Lease> leases;
  for (v1::WorkResponse response; leases.size() < count && stream_->work->Read(&response);) {
    leases.insert(leases.end(), response.leases().begin(), response.leases().end());
  }
  return leases;
}

std::vector<uint64_t> RawWorker::Report(const std::vector<v1::Report>& reports) {
  v1::WorkRequest request;
  request.mutable_credit();
  std::vector<uint64_t> accepted;
  for (const v1::Report& report : reports) {
    *request.add_reports() = report;
    accepted.push_back(report.lease());
  }
  reports_sent_ += reports.size();
  stream_->work->Write(request);
  for (v1::WorkResponse response; stream_->work->Read(&response);) {
    for (const uint64_t lease : response.refused_leases()) std::erase(accepted, lease);
    if (response.confirmed_reports() == reports_sent_) return accepted;
  }
  return {};
}

absl::Status RawWorker::AwaitClose() {
  v1::WorkResponse ignored;
  while (stream_->work->Read(&ignored)) {
  }
  return FromGrpc(stream_->work->Finish());
}

v1::Report MakeReport(const v1::Lease& lease, v1::AttemptOutcome outcome, const std::string& text) {
  v1::Report report;
  report.set_lease(lease.token());
  report.set_outcome(outcome);
  *(outcome == v1::ATTEMPT_OUTCOME_SUCCEEDED ? report.mutable_result() : report.mutable_error()) =
      text;
  return report;
}

}  // namespace tenure::e2e
