#include "broker/rpc/rpc_server.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/impl/rpc_service_method.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <pthread.h>

#include <algorithm>
#include <deque>
#include <thread>
#include <vector>

#include "broker/rpc/rpc_stream.h"
#include "proto/limits.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace tenure::broker {
namespace {

// For callers that don't take their last messages.
constexpr std::chrono::seconds kShutdownGrace{1};

// What a generated service does, with every method as a stream of bytes.
class RawService final : public grpc::Service {
 public:
  explicit RawService(std::vector<Method> methods) : methods_(std::move(methods)) {
    for (const Method& method : methods_) {
      const std::string& path = paths_.emplace_back(absl::StrCat(
          "/", method.descriptor->service()->full_name(), "/", method.descriptor->name()));
      AddMethod(new grpc::internal::RpcServiceMethod(
          path.c_str(), grpc::internal::RpcMethod::BIDI_STREAMING, /*handler=*/nullptr));
      MarkMethodRaw(static_cast<int>(paths_.size()) - 1);
    }
  }

  const std::vector<Method>& methods() const { return methods_; }
  using grpc::Service::RequestAsyncBidiStreaming;

 private:
  const std::vector<Method> methods_;
  std::deque<std::string> paths_;
};

void SetConnectionOptions(grpc::ServerBuilder& builder) {
  const auto milliseconds = [](std::chrono::milliseconds time) {
    return static_cast<int>(time.count());
  };
  // By default a second broker would silently share the port.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.SetMaxReceiveMessageSize(kMaxMessageBytes);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, milliseconds(3 * kKeepaliveInterval));
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, milliseconds(2 * kKeepaliveInterval));
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             milliseconds(kMinKeepaliveInterval));
}

// It uses completion queues, as gRPC 1.51's callback API answers late after an idle second.
class GrpcServer final : public RpcServer {
 public:
  explicit GrpcServer(Directory& directory) : directory_(directory) {}

  ~GrpcServer() override {
    if (server_ == nullptr) return;
    for (const auto& stream : BeginClosing()) stream->Close(Stopping());
    server_->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
    for (const auto& queue : queues_) queue->Shutdown();
  }

  absl::Status Start(const std::string& address) {
    const size_t colon = address.rfind(':');
    int port = 0;
    if (colon == std::string::npos || colon == 0 ||
        !absl::SimpleAtoi(address.substr(colon + 1), &port) || port < 0 || port > UINT16_MAX) {
      return absl::InvalidArgumentError(
          absl::StrCat("can't listen on ", Quoted(address), ": write the address as HOST:PORT"));
    }
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    builder.AddListeningPort(address, grpc::InsecureServerCredentials(), &port);
    SetConnectionOptions(builder);
    for (std::vector<Method>& methods : ServedMethods()) {
      builder.RegisterService(&services_.emplace_back(std::move(methods)));
    }
    const unsigned queue_count = std::clamp(std::thread::hardware_concurrency() / 2, 1U, 16U);
    for (unsigned i = 0; i < queue_count; ++i) queues_.push_back(builder.AddCompletionQueue());

    server_ = builder.BuildAndStart();
    if (server_ == nullptr) {
      return absl::FailedPreconditionError(
          absl::StrCat("can't listen on ", address,
                       ": the port is already in use, or the host is not this one"));
    }
    for (const auto& queue : queues_) Serve(*queue);
    address_ = absl::StrCat(address.substr(0, colon), ":", port);
    return absl::OkStatus();
  }

  const std::string& address() const override { return address_; }

 private:
  using Streams = absl::flat_hash_set<std::shared_ptr<RpcStream>>;

  static absl::Status Stopping() { return absl::UnavailableError("the broker is stopping"); }

  void Serve(grpc::ServerCompletionQueue& queue) {
    for (RawService& service : services_) {
      for (size_t i = 0; i < service.methods().size(); ++i) {
        const auto request_call = [&service, &queue, index = static_cast<int>(i)](
                                      grpc::ServerContext* context, RpcStream::Wire* wire,
                                      void* tag) {
          service.RequestAsyncBidiStreaming(index, context, wire, &queue, &queue, tag);
        };
        hooks_.push_back({request_call, [this](const auto& stream) { Track(stream); },
                          [this](const auto& stream) { Untrack(stream); }});
        RpcStream::Listen(service.methods()[i], directory_, hooks_.back());
      }
    }
    threads_.emplace_back([&queue] {
      pthread_setname_np(pthread_self(), "rpc");
      void* tag = nullptr;
      for (bool ok = false; queue.Next(&tag, &ok);) RpcStream::Complete(tag, ok);
    });
  }

  void Track(const std::shared_ptr<RpcStream>& stream) {
    absl::MutexLock lock(&mutex_);
    streams_.insert(stream);
    if (closing_) stream->Close(Stopping());
  }

  void Untrack(const std::shared_ptr<RpcStream>& stream) {
    absl::MutexLock lock(&mutex_);
    streams_.erase(stream);
  }

  Streams BeginClosing() {
    absl::MutexLock lock(&mutex_);
    closing_ = true;
    return streams_;
  }

  Directory& directory_;
  std::string address_;
  absl::Mutex mutex_;
  Streams streams_ ABSL_GUARDED_BY(mutex_);
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;

  // Destroyed from last to first, as gRPC requires.
  std::deque<RawService> services_;
  std::deque<RpcStream::Hooks> hooks_;
  std::vector<std::unique_ptr<grpc::ServerCompletionQueue>> queues_;
  std::unique_ptr<grpc::Server> server_;
  std::vector<std::jthread> threads_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<RpcServer>> RpcServer::Start(const std::string& address,
                                                            Directory& directory) {
  auto server = std::make_unique<GrpcServer>(directory);
  TENURE_RETURN_IF_ERROR(server->Start(address));
  return server;
}

}  // namespace tenure::broker
