#include "broker/rpc/rpc_stream.h"

#include <absl/strings/str_cat.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include <utility>

#include "proto/arena_message.h"
#include "proto/limits.h"

namespace tenure::broker {
namespace {

using Codec = grpc::SerializationTraits<google::protobuf::Message>;

grpc::Status ToGrpc(const absl::Status& status) {
  // The text travels in a header, where it may grow threefold and must stay under 8 KiB.
  return {static_cast<grpc::StatusCode>(status.code()),
          std::string(status.message().substr(0, 2 * kKiB))};
}

std::optional<std::chrono::nanoseconds> TimeLeft(const grpc::ServerContext& context) {
  const auto left = context.deadline() - std::chrono::system_clock::now();
  if (left > kMaxDuration) return std::nullopt;
  return left;
}

}  // namespace

void RpcStream::Listen(const Method& method, Directory& directory, const Hooks& hooks) {
  const std::shared_ptr<RpcStream> self(new RpcStream(method, directory, hooks));
  self->context_.AsyncNotifyWhenDone(self->Tag(self->end_));
  hooks.request_call(&self->context_, &self->wire_, self->Tag(self->begin_));
}

void* RpcStream::Tag(Operation& operation) {
  operation.owner = shared_from_this();
  return &operation;
}

void RpcStream::Complete(void* tag, bool ok) {
  Operation& operation = *static_cast<Operation*>(tag);
  const std::shared_ptr<RpcStream> self = std::move(operation.owner);
  std::invoke(operation.on_complete, *self, ok);
}

void RpcStream::OnBegin(bool ok) {
  if (!ok) {
    // gRPC never returns the other tag of a call that didn't begin.
    end_.owner = nullptr;
    return;
  }
  Listen(method_, directory_, hooks_);
  if (ended_) return;
  const auto wake = [weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->Pump();
  };
  call_ = method_.new_call({directory_, wake, TimeLeft(context_)});
  hooks_.on_begin(shared_from_this());
  {
    absl::MutexLock lock(&mutex_);
    may_read_ = may_write_ = true;
  }
  Pump();
}

void RpcStream::OnRead(bool ok) {
  if (ended_) return;
  const bool streams = method_.descriptor->client_streaming();
  if (!ok) {
    if (streams) {
      call_->EndOfRequests();
    } else {
      Close(absl::InvalidArgumentError("the call has no request"));
    }
    return;
  }
  if (const absl::Status status = Deliver(); !status.ok()) {
    Close(status);
    return;
  }
  if (!streams) return;
  {
    absl::MutexLock lock(&mutex_);
    may_read_ = true;
  }
  Pump();
}

absl::Status RpcStream::Deliver() {
  const size_t bytes = request_.Length();
  auto message = NewArenaMessage(*method_.request_prototype);
  if (!Codec::Deserialize(&request_, message.get()).ok()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the request is not a valid ", message->GetTypeName(), "; is every string in it UTF-8?"));
  }
  return call_->Receive({std::move(message), bytes});
}

void RpcStream::OnWritten(bool ok) {
  {
    absl::MutexLock lock(&mutex_);
    may_write_ = ok;
  }
  Pump();
}

void RpcStream::OnEnd(bool /*ok*/) {
  ended_ = true;
  {
    absl::MutexLock lock(&mutex_);
    finished_ = true;
  }
  if (call_ == nullptr) return;
  call_->Drop();
  hooks_.on_end(shared_from_this());
}

void RpcStream::Close(const absl::Status& status) {
  {
    absl::MutexLock lock(&mutex_);
    if (!closing_) closing_ = status;
  }
  Pump();
}

void RpcStream::Pump() {
  absl::MutexLock lock(&mutex_);
  if (may_write_ && !finished_) {
    Outgoing outgoing = last_word_ ? Outgoing{.end = last_word_} : call_->Pull();
    if (outgoing.message == nullptr && !outgoing.end) outgoing.end = closing_;
    if (outgoing.message != nullptr || outgoing.end) Write(outgoing);
  }
  if (may_read_ && !finished_ && !closing_ && call_->WantsRequest()) {
    may_read_ = false;
    wire_.Read(&request_, Tag(read_));
  }
}

void RpcStream::Write(const Outgoing& outgoing) {
  may_write_ = false;
  std::optional<absl::Status> end = outgoing.end;
  if (outgoing.message != nullptr) {
    grpc::ByteBuffer buffer;
    bool owned = false;
    if (!Codec::Serialize(*outgoing.message, &buffer, &owned).ok()) {
      end = absl::InternalError("the broker can't serialize its response");
    } else if (end && end->ok()) {
      finished_ = true;
      wire_.WriteAndFinish(buffer, {}, grpc::Status::OK, Tag(write_));
      return;
    } else {
      last_word_ = end;
      wire_.Write(buffer, Tag(write_));
      return;
    }
  }
  finished_ = true;
  wire_.Finish(ToGrpc(end.value()), Tag(write_));
}

}  // namespace tenure::broker
