// Where the SDK's few messages go.
#ifndef TENURE_CLIENT_CPP_LOG_H_
#define TENURE_CLIENT_CPP_LOG_H_

#include <cstdio>
#include <string>

#include "tenure/connection.h"

namespace tenure::sdk {

inline void Log(const LogFunction& log, const std::string& line) {
  if (log) {
    log(line);
  } else {
    std::fprintf(stderr, "tenure: %s\n", line.c_str());
  }
}

}  // namespace tenure::sdk

#endif  // TENURE_CLIENT_CPP_LOG_H_
