// A stop token that follows two others.
#ifndef TENURE_CLIENT_CPP_EITHER_STOP_H_
#define TENURE_CLIENT_CPP_EITHER_STOP_H_

#include <stop_token>

namespace tenure::sdk {

class EitherStop {
 public:
  EitherStop(const std::stop_token& first, const std::stop_token& second)
      : first_(first, Forward{&source_}), second_(second, Forward{&source_}) {}

  std::stop_token token() const { return source_.get_token(); }
  void RequestStop() { source_.request_stop(); }

 private:
  struct Forward {
    std::stop_source* source;
    void operator()() const { source->request_stop(); }
  };

  std::stop_source source_;
  std::stop_callback<Forward> first_;
  std::stop_callback<Forward> second_;
};

}  // namespace tenure::sdk

#endif  // TENURE_CLIENT_CPP_EITHER_STOP_H_
