// A pipelining connection to Redis on loopback.
#ifndef TENURE_TESTS_BENCH_REDIS_CONNECTION_H_
#define TENURE_TESTS_BENCH_REDIS_CONNECTION_H_

#include <hiredis/hiredis.h>

#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace tenure::bench {

inline std::string_view TextOf(const redisReply* reply) { return {reply->str, reply->len}; }

// Failures throw, and so do error replies.
class RedisConnection {
 public:
  using Reply = std::unique_ptr<redisReply, decltype(&freeReplyObject)>;

  explicit RedisConnection(int port) : context_(redisConnect("127.0.0.1", port), redisFree) {
    if (context_ == nullptr || context_->err != 0) throw std::runtime_error("can't reach Redis");
    // The default frees and regrows the read buffer for every large reply.
    context_->reader->maxbuf = 0;
  }

  // Buffers a command until the next Receive.
  void Send(std::span<const std::string_view> command) {
    words_.clear();
    sizes_.clear();
    for (const std::string_view word : command) {
      words_.push_back(word.data());
      sizes_.push_back(word.size());
    }
    Check(redisAppendCommandArgv(context_.get(), static_cast<int>(words_.size()), words_.data(),
                                 sizes_.data()));
  }
  void Send(std::initializer_list<std::string_view> command) {
    Send(std::span(command.begin(), command.size()));
  }

  Reply Receive() {
    void* received = nullptr;
    Check(redisGetReply(context_.get(), &received));
    Reply reply(static_cast<redisReply*>(received), freeReplyObject);
    if (reply->type == REDIS_REPLY_ERROR) throw std::runtime_error(std::string(TextOf(&*reply)));
    return reply;
  }

  Reply Call(std::initializer_list<std::string_view> command) {
    Send(command);
    return Receive();
  }

 private:
  void Check(int result) const {
    if (result != REDIS_OK) throw std::runtime_error(std::string("Redis: ") + context_->errstr);
  }

  std::unique_ptr<redisContext, decltype(&redisFree)> context_;
  std::vector<const char*> words_;
  std::vector<size_t> sizes_;
};

}  // namespace tenure::bench

#endif  // TENURE_TESTS_BENCH_REDIS_CONNECTION_H_
