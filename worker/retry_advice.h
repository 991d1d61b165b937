// Reads back what NeverRetry and RetryAfter attach to an error.
#ifndef TENURE_WORKER_RETRY_ADVICE_H_
#define TENURE_WORKER_RETRY_ADVICE_H_

#include <absl/status/status.h>

#include "tenure/v1/work.pb.h"

namespace tenure::sdk {

void CopyRetryAdvice(const absl::Status& error, v1::Report* report);

}  // namespace tenure::sdk

#endif  // TENURE_WORKER_RETRY_ADVICE_H_
