#include "client/cpp/transport/call.h"

#include <absl/strings/str_cat.h>
#include <grpc/grpc.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/support/channel_arguments.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include <array>
#include <mutex>
#include <string_view>
#include <utility>

#include "proto/limits.h"

namespace tenure::sdk {
namespace {

gpr_timespec ToTimespec(Instant instant) {
  if (instant == kNever) return gpr_inf_future(GPR_CLOCK_MONOTONIC);
  return gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC),
                      gpr_time_from_nanos(Until(instant).count(), GPR_TIMESPAN));
}

grpc::ChannelArguments Arguments() {
  constexpr int kKeepaliveMs = std::chrono::milliseconds(kKeepaliveInterval).count();
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxMessageBytes);
  arguments.SetMaxSendMessageSize(kMaxMessageBytes);
  // Otherwise a new channel shares the connection, and the backoff, of the one that it replaces.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // gRPC's retries would keep a copy of what the SDK resends by itself.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMs);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kKeepaliveMs);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  return arguments;
}

grpc::Slice ShareAsSlice(std::shared_ptr<const std::string> bytes) {
  using Share = std::shared_ptr<const std::string>;
  auto* share = new Share(std::move(bytes));
  return {const_cast<char*>((*share)->data()), (*share)->size(),
          [](void* owned) { delete static_cast<Share*>(owned); }, share};
}

// gRPC wraps the system's words for a failed connection in several layers of its own.
std::string InnermostCause(const std::string& message) {
  if (!message.starts_with("failed to connect to all addresses")) return message;
  const size_t colon = message.rfind(": ");
  return colon == std::string::npos ? message : message.substr(colon + 2);
}

}  // namespace

Completions::~Completions() {
  queue_.Shutdown();
  void* tag = nullptr;
  bool ok = false;
  while (queue_.Next(&tag, &ok)) {
  }
}

std::optional<Completion> Completions::Next(Instant limit) {
  void* tag = nullptr;
  bool ok = false;
  if (queue_.AsyncNext(&tag, &ok, ToTimespec(limit)) != grpc::CompletionQueue::GOT_EVENT) return {};
  return Completion{*static_cast<Step*>(tag), ok};
}

void* Completions::Tag(Step step) {
  static std::array tags = {Step::kStart, Step::kRead, Step::kWrite, Step::kFinish, Step::kWake};
  return &tags[static_cast<size_t>(step)];
}

Channel::Channel(const Brokers& brokers) : address_index(brokers.current()) {
  // Never undone, or gRPC would stop and restart its threads whenever no channel exists.
  static std::once_flag started;
  std::call_once(started, grpc_init);
  channel = grpc::CreateCustomChannel("dns:///" + brokers.address(address_index),
                                      grpc::InsecureChannelCredentials(), Arguments());
}

Call::Call(Brokers& brokers, const Channel& channel, const char* method, Completions& completions,
           Instant deadline)
    : brokers_(brokers), address_index_(channel.address_index) {
  if (deadline != kNever) context_.set_deadline(ToTimespec(deadline));
  stream_ = grpc::GenericStub(channel.channel).PrepareCall(&context_, method, completions.queue());
  stream_->StartCall(Completions::Tag(Step::kStart));
}

void Call::Write(Outgoing request, bool last) {
  std::array slices = {grpc::Slice(request.head), grpc::Slice()};
  const bool has_body = request.body != nullptr;
  if (has_body) slices[1] = ShareAsSlice(std::move(request.body));
  grpc::WriteOptions options;
  if (last) options.set_last_message();
  stream_->Write(grpc::ByteBuffer(slices.data(), has_body ? 2 : 1), options,
                 Completions::Tag(Step::kWrite));
}

void Call::Read() { stream_->Read(&received_, Completions::Tag(Step::kRead)); }

void Call::Finish() { stream_->Finish(&status_, Completions::Tag(Step::kFinish)); }

void Call::Abandon(std::string cause) {
  if (abandoned()) return;
  abandon_cause_ = std::move(cause);
  Cancel();
}

bool Call::Parse(google::protobuf::MessageLite* response) {
  grpc::ByteBuffer bytes;
  bytes.Swap(&received_);
  grpc::ProtoBufferReader reader(&bytes);
  if (response->ParseFromZeroCopyStream(&reader)) return true;
  Abandon("its answer is malformed");
  return false;
}

absl::Status Call::Conclude() {
  absl::Status status(static_cast<absl::StatusCode>(status_.error_code()), status_.error_message());
  const std::string& address = brokers_.address(address_index_);
  if (absl::IsUnimplemented(status)) {
    return absl::UnimplementedError(
        absl::StrCat("the server at ", address, " is not a Tenure broker, or is too old"));
  }
  if (!abandoned() && (status.ok() || !IsTransient(status))) return status;
  brokers_.NoteFailed(address_index_);
  return absl::UnavailableError(
      absl::StrCat("can't reach the broker at ", address, ": ",
                   abandoned() ? abandon_cause_ : InnermostCause(status_.error_message())));
}

}  // namespace tenure::sdk
