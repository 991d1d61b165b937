// Answers submit requests: each batch in turn, as soon as it fits.
#ifndef TENURE_BROKER_CORE_INTAKE_H_
#define TENURE_BROKER_CORE_INTAKE_H_

#include <absl/status/statusor.h>

#include <memory>
#include <optional>
#include <vector>

#include "broker/core/caps.h"
#include "broker/core/parents.h"
#include "broker/core/state.h"
#include "broker/core/task_maker.h"
#include "tenure/v1/broker.pb.h"

namespace tenure::broker {

struct Submission {
  std::shared_ptr<v1::SubmitBatchesRequest> request;
  // The places of the batches that break a rule, rising, and why. Every other batch is valid.
  std::vector<std::pair<uint32_t, absl::Status>> invalid;
  // Made by Run, and until that call's deadline.
  bool tethered = false;
  std::optional<Duration> time_left;

  // For Intake: the answer so far, and what the next batch waits for.
  stored::Receipt receipt;
  std::optional<Caps::Need> waits_for;
};

class Intake {
 public:
  struct Room {
    // Why no task can be created now, if none can.
    absl::Status shortage;
    // Whether a batch that doesn't fit waits. If not, it is refused.
    bool may_wait = false;
  };

  struct Progress {
    // Set once the request is answered, in its `receipt`, or can't be.
    std::optional<absl::Status> done;
    // If not: whether some batches got in, and the inputs to read before the next try.
    bool advanced = false;
    std::vector<TaskId> missing_inputs;
  };

  Intake(State& state, TaskMaker& maker, const Caps& caps, Parents& parents)
      : state_(state), maker_(maker), caps_(caps), parents_(parents) {}

  // Goes on from where this request, or an earlier copy of it, got to.
  Progress Submit(Submission& submission, const Prereads& prereads, const Room& room);

  // Forgets one producer that has been idle for too long. False if there is none.
  bool ExpireProducer();

 private:
  class Pass;

  absl::Status Resume(Submission& submission) const;

  State& state_;
  TaskMaker& maker_;
  const Caps& caps_;
  Parents& parents_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_INTAKE_H_
