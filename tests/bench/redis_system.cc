#include "tests/bench/redis_system.h"

#include <algorithm>
#include <atomic>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "proto/limits.h"
#include "tests/bench/redis_connection.h"
#include "tests/harness/loopback.h"
#include "tests/harness/temp_folder.h"

namespace tenure::bench {
namespace {

constexpr std::string_view kStream = "tasks";
constexpr std::string_view kGroup = "workers";
constexpr std::string_view kReplies = "replies";
constexpr size_t kMostBatchTasks = 10'000;
// hiredis moves its whole buffer after each partial write, so larger batches are slower.
constexpr size_t kMostBatchBytes = 2 * kMiB;

class RedisSystem : public System {
 public:
  explicit RedisSystem(const Use& use)
      : batch_(std::clamp<size_t>(kMostBatchBytes / use.payload_bytes, 1, kMostBatchTasks)),
        // No snapshots or rewrites of the log, which would only slow it.
        server_({"redis-server", "--bind", "127.0.0.1", "--port", std::to_string(port_.number()),
                 "--dir", data_.path(), "--appendonly", "yes", "--appendfsync", "always", "--save",
                 "", "--auto-aof-rewrite-percentage", "0"}) {
    server_.WaitForLine("Ready to accept connections");
    redis_.emplace(port_.number());
    redis_->Call({"XGROUP", "CREATE", kStream, kGroup, "$", "MKSTREAM"});
    worker_.emplace(std::vector<std::string>{"redis-worker", std::to_string(port_.number()),
                                             std::to_string(use.one_at_a_time ? 0 : batch_)});
  }

  void Submit(std::string_view payload, bool sample) override {
    redis_->Send({"XADD", kStream, "*", "p", payload});
    unanswered_.emplace_back(sample ? ResultOf(payload) : "");
    if (unanswered_.size() == batch_) Flush();
  }

  void Flush() override {
    for (std::string& expected : unanswered_) {
      const RedisConnection::Reply id = redis_->Receive();
      if (!expected.empty()) samples_.emplace_back(TextOf(id.get()), std::move(expected));
    }
    unanswered_.clear();
  }

  void CheckSamples() override {
    for (const auto& [id, expected] : std::exchange(samples_, {})) {
      if (TextOf(redis_->Call({"GET", id}).get()) != expected) {
        throw std::runtime_error("Redis entry " + id + ": wrong result");
      }
    }
  }

  std::string Call(std::string_view payload) override {
    redis_->Send({"XADD", kStream, "*", "p", payload});
    redis_->Send({"BLPOP", kReplies, "0"});
    redis_->Receive();
    return std::string(TextOf(redis_->Receive()->element[1]));
  }

  pid_t server_pid() const override { return server_.pid(); }
  WorkerProcess& worker() override { return *worker_; }

 private:
  const size_t batch_;
  const harness::ReservedPort port_;
  const harness::TempFolder data_;
  harness::Process server_;
  std::optional<RedisConnection> redis_;
  std::optional<WorkerProcess> worker_;
  // For each buffered XADD, its expected result if it is a sample.
  std::vector<std::string> unanswered_;
  // Each ID with its expected result.
  std::vector<std::pair<std::string, std::string>> samples_;
};

// Each round trip stores one batch's results and reads the next batch.
void WorkOnRedis(RedisConnection& redis, size_t batch, std::atomic<uint64_t>& confirmed) {
  const std::string count = std::to_string(std::max<size_t>(batch, 1));
  const auto ask = [&] {
    redis.Send({"XREADGROUP", "GROUP", kGroup, "worker", "COUNT", count, "BLOCK", "0", "STREAMS",
                kStream, ">"});
  };
  ask();
  while (true) {
    const RedisConnection::Reply read = redis.Receive();
    const redisReply* entries = read->element[0]->element[1];
    std::vector<std::string_view> store = {"MSET"};
    if (batch == 0) store = {"RPUSH", kReplies};
    std::vector<std::string_view> acknowledge = {"XACK", kStream, kGroup};
    std::vector<std::string_view> remove = {"XDEL", kStream};
    for (const redisReply* entry : std::span(entries->element, entries->elements)) {
      const std::string_view id = TextOf(entry->element[0]);
      if (batch != 0) store.push_back(id);
      store.push_back(ResultOf(TextOf(entry->element[1]->element[1])));
      acknowledge.push_back(id);
      remove.push_back(id);
    }
    for (const auto* command : {&store, &acknowledge, &remove}) redis.Send(*command);
    ask();
    for (int i = 0; i < 3; ++i) redis.Receive();
    confirmed += entries->elements;
  }
}

}  // namespace

std::unique_ptr<System> StartRedis(const Use& use) { return std::make_unique<RedisSystem>(use); }

void RunRedisWorker(int port, size_t batch) {
  RedisConnection redis(port);
  std::atomic<uint64_t> confirmed = 0;
  std::thread([&] { WorkOnRedis(redis, batch, confirmed); }).detach();
  ReportProgress([&] { return confirmed.load(); });
}

}  // namespace tenure::bench
