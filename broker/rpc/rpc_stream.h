// Carries one Call over gRPC. On the wire every kind of method is a stream each way, so this one
// class serves them all.
#ifndef TENURE_BROKER_RPC_RPC_STREAM_H_
#define TENURE_BROKER_RPC_RPC_STREAM_H_

#include <absl/synchronization/mutex.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/async_stream.h>
#include <grpcpp/support/byte_buffer.h>

#include <functional>
#include <memory>
#include <optional>

#include "broker/service/methods.h"

namespace tenure::broker {

// Its operations in flight keep it alive. Their tags all go to one completion queue, whose one
// thread must pass each to Complete.
class RpcStream : public std::enable_shared_from_this<RpcStream> {
 public:
  using Wire = grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

  struct Hooks {
    // Asks gRPC for the next call of the method.
    std::function<void(grpc::ServerContext*, Wire*, void* tag)> request_call;
    // Run on the queue's thread when a call has come, and when it is over.
    std::function<void(const std::shared_ptr<RpcStream>&)> on_begin;
    std::function<void(const std::shared_ptr<RpcStream>&)> on_end;
  };

  // Waits for one call. All three must outlive the stream.
  static void Listen(const Method& method, Directory& directory, const Hooks& hooks);
  static void Complete(void* tag, bool ok);

  // Takes no more requests, sends what is ready, and ends with `status`. Thread-safe.
  void Close(const absl::Status& status);

 private:
  struct Operation {
    void (RpcStream::*on_complete)(bool ok);
    std::shared_ptr<RpcStream> owner;
  };

  RpcStream(const Method& method, Directory& directory, const Hooks& hooks)
      : method_(method), directory_(directory), hooks_(hooks) {}

  void* Tag(Operation& operation);
  void OnBegin(bool ok);
  void OnRead(bool ok);
  void OnWritten(bool ok);
  void OnEnd(bool ok);
  absl::Status Deliver();

  // Starts the read and the write that are possible. Any thread may call it.
  void Pump();
  void Write(const Outgoing& outgoing) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Method& method_;
  Directory& directory_;
  const Hooks& hooks_;
  grpc::ServerContext context_;
  Wire wire_{&context_};
  grpc::ByteBuffer request_;
  Operation begin_{&RpcStream::OnBegin};
  Operation read_{&RpcStream::OnRead};
  Operation write_{&RpcStream::OnWritten};
  Operation end_{&RpcStream::OnEnd};
  // Only for the queue's thread.
  bool ended_ = false;
  std::shared_ptr<Call> call_;

  absl::Mutex mutex_;
  bool may_read_ ABSL_GUARDED_BY(mutex_) = false;
  bool may_write_ ABSL_GUARDED_BY(mutex_) = false;
  // Nothing more may be started.
  bool finished_ ABSL_GUARDED_BY(mutex_) = false;
  std::optional<absl::Status> closing_ ABSL_GUARDED_BY(mutex_);
  // An error that waits for the message before it to be written.
  std::optional<absl::Status> last_word_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RPC_RPC_STREAM_H_
