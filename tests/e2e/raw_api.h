// The broker's API with no SDK between, for tests that need exact control or break the rules.
#ifndef TENURE_TESTS_E2E_RAW_API_H_
#define TENURE_TESTS_E2E_RAW_API_H_

#include <absl/status/statusor.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tenure/v1/broker.pb.h"

namespace tenure::e2e {

// Each makes one call, on a new connection.
absl::StatusOr<v1::SubmitResponse> RawSubmit(const std::string& address,
                                             const v1::SubmitRequest& request);
absl::StatusOr<v1::SubmitBatchesResponse> RawSubmit(const std::string& address,
                                                    const v1::SubmitBatchesRequest& request);
// Returns once the call has ended, which it does at `deadline` at the latest, with the task's ID.
std::string RawRun(const std::string& address, const v1::RunRequest& request,
                   std::chrono::nanoseconds deadline);

// A worker's stream that sends nothing by itself, not even heartbeats.
class RawWorker {
 public:
  RawWorker(const std::string& address, const std::string& queue,
            std::chrono::nanoseconds lease_period = std::chrono::hours(1));
  ~RawWorker();

  // Asks for `count` leases, and waits for them. Returns fewer only if the stream ends.
  std::vector<v1::Lease> Take(uint32_t count);

  // Sends the reports and gives up all credit. Returns the leases whose reports were accepted, as
  // far as the broker has said before the stream ends.
  std::vector<uint64_t> Report(const std::vector<v1::Report>& reports);

  // Waits for the broker to end the stream.
  absl::Status AwaitClose();

 private:
  struct Stream;

  std::unique_ptr<Stream> stream_;
  uint64_t reports_sent_ = 0;
};

// A report of success with `text` as its result, or of another outcome with `text` as its error.
v1::Report MakeReport(const v1::Lease& lease, v1::AttemptOutcome outcome, const std::string& text);

}  // namespace tenure::e2e

#endif  // TENURE_TESTS_E2E_RAW_API_H_
