// Messages written as text, for tests.
#ifndef TENURE_BROKER_TESTING_TEXT_PROTO_H_
#define TENURE_BROKER_TESTING_TEXT_PROTO_H_

#include <google/protobuf/text_format.h>

#include <stdexcept>
#include <string>

namespace tenure {

template <typename Message>
Message FromText(const std::string& text) {
  Message message;
  if (!google::protobuf::TextFormat::ParseFromString(text, &message)) {
    throw std::invalid_argument("not a " + message.GetTypeName() + ": " + text);
  }
  return message;
}

}  // namespace tenure

#endif  // TENURE_BROKER_TESTING_TEXT_PROTO_H_
