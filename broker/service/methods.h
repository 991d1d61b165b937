// The methods that the broker serves. A front needs nothing else to serve them all.
#ifndef TENURE_BROKER_SERVICE_METHODS_H_
#define TENURE_BROKER_SERVICE_METHODS_H_

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include <memory>
#include <vector>

#include "broker/service/calls.h"

namespace tenure::broker {

struct Method {
  const google::protobuf::MethodDescriptor* descriptor;
  const google::protobuf::Message* request_prototype;
  std::shared_ptr<Call> (*new_call)(CallStart);
};

// A list for each service.
std::vector<std::vector<Method>> ServedMethods();

}  // namespace tenure::broker

#endif  // TENURE_BROKER_SERVICE_METHODS_H_
