// Turns submit requests into tasks.
#ifndef TENURE_BROKER_CORE_INTAKE_H_
#define TENURE_BROKER_CORE_INTAKE_H_

#include <absl/status/statusor.h>

#include <memory>
#include <vector>

#include "broker/core/recent_keys.h"
#include "broker/core/schedule.h"
#include "broker/core/state.h"
#include "tenure/v1/broker.pb.h"

namespace tenure::broker {

struct Submission {
  // Refuses every batch that isn't refused yet.
  void RefuseRest(const absl::Status& cause);
  bool HasValidBatch() const;

  std::shared_ptr<v1::SubmitBatchesRequest> request;
  // In rising order. Every other batch is valid.
  std::vector<v1::Refusal> refusals;
  // For the request's idempotency keys, from a read that RecentKeys still covers.
  KeyHolders key_holders;
  // Made by Run.
  bool tethered = false;
};

// Calls `visit(batch, refused)` for each batch of a request, in order.
template <typename Batches, typename Refusals, typename Visit>
void ForEachBatch(Batches& batches, const Refusals& refusals, const Visit& visit) {
  auto refusal = refusals.begin();
  uint32_t place = 0;
  for (auto& batch : batches) {
    const bool refused = refusal != refusals.end() && place >= refusal->first_batch();
    visit(batch, refused);
    ++place;
    if (refused && place == refusal->first_batch() + refusal->batch_count()) ++refusal;
  }
}

v1::Refusal MakeRefusal(uint32_t first_batch, uint32_t batch_count, const absl::Status& cause);

class Intake {
 public:
  Intake(State& state, Schedule& schedule, Incarnation incarnation);

  // Whether Submit would only repeat an earlier answer.
  bool IsAnswered(const Submission& submission) const;

  // Creates the tasks, or repeats the answer to an earlier copy of the request.
  absl::StatusOr<stored::Receipt> Submit(const Submission& submission);

  // Forgets one producer that has been idle for too long. False if there is none.
  bool ExpireProducer();

 private:
  stored::Receipt CreateTasks(const Submission& submission);

  State& state_;
  Schedule& schedule_;
  const Incarnation incarnation_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_INTAKE_H_
