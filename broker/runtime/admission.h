// The line in which submits wait, in order, for their idempotency keys to be read and for room.
#ifndef TENURE_BROKER_RUNTIME_ADMISSION_H_
#define TENURE_BROKER_RUNTIME_ADMISSION_H_

#include <absl/functional/any_invocable.h>
#include <absl/status/statusor.h>

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "broker/core/intake.h"
#include "broker/runtime/loop_context.h"

namespace tenure::broker {

struct SubmitCommand {
  Submission submission;
  // The idempotency keys of its valid batches.
  std::vector<std::string> scoped_keys;
  size_t bytes = 0;
  // Runs once the answer is durable, on another thread.
  absl::AnyInvocable<void(absl::StatusOr<stored::Receipt>)> done;
};

// Used on the loop's thread.
class Admission {
 public:
  explicit Admission(const LoopContext& context) : context_(context) {}
  ~Admission() { context_.environment.headroom.MemoryChanged(reported_memory_bytes_, 0); }

  void Add(SubmitCommand command);

  // Call each turn. Admits or refuses what it can.
  void Advance();

  // If so, Advance needs a steady tick, as another namespace may be what makes room.
  bool has_waiting() const { return !line_.empty(); }

 private:
  struct Waiting {
    SubmitCommand command;
    Uptime give_up_at;
    // Its read of keys sees at least this commit.
    CommitNumber durable_before;
    bool reading_keys = false;
  };

  void ReadKeys(const std::shared_ptr<Waiting>& waiting);
  void RefuseImpatient(const absl::Status& shortage);
  void Answer(SubmitCommand& command);
  void ReportMemory();

  const LoopContext& context_;
  std::deque<std::shared_ptr<Waiting>> line_;
  size_t reported_memory_bytes_ = 0;
  Uptime next_refusal_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_ADMISSION_H_
