#include "broker/runtime/admission.h"

#include <algorithm>

#include "proto/limits.h"

namespace tenure::broker {
namespace {

// While there is no room, submits past this much are refused without waiting.
constexpr size_t kMaxLineBytes = 64 * kMiB;

}  // namespace

void Admission::Add(SubmitCommand command) {
  const Duration patience = ToDuration(command.submission.request->wait_for_room());
  const auto& waiting = line_.emplace_back(
      std::make_shared<Waiting>(Waiting{.command = std::move(command),
                                        .give_up_at = context_.state.now.up + patience,
                                        .durable_before = context_.pipeline.durable()}));
  if (!waiting->command.scoped_keys.empty()) ReadKeys(waiting);
  next_refusal_ = context_.state.now.up;
}

void Admission::ReadKeys(const std::shared_ptr<Waiting>& waiting) {
  waiting->reading_keys = true;
  context_.environment.readers.Post(
      [&context = context_, waiting, keys = std::move(waiting->command.scoped_keys)] {
        absl::StatusOr<KeyHolders> holders = context.archive.ReadKeyHolders(keys);
        context.loop.Post([waiting, holders = std::move(holders)]() mutable {
          Submission& submission = waiting->command.submission;
          waiting->reading_keys = false;
          if (holders.ok()) {
            submission.key_holders = *std::move(holders);
          } else {
            submission.RefuseRest(holders.status());
          }
        });
      });
}

void Admission::Advance() {
  ReportMemory();
  while (!line_.empty() && !line_.front()->reading_keys) {
    if (const absl::Status room = context_.environment.headroom.CheckRoomToSubmit(); !room.ok()) {
      RefuseImpatient(room);
      break;
    }
    Answer(line_.front()->command);
    line_.pop_front();
    ReportMemory();
  }
  context_.state.recent_keys.ForgetThrough(line_.empty() ? context_.pipeline.durable()
                                                         : line_.front()->durable_before);
}

// A refusal is recorded like any answer, so a delayed copy of the request can't make it untrue.
// Resends and requests with no valid batch need no room, and are answered at once.
void Admission::RefuseImpatient(const absl::Status& shortage) {
  const Uptime now = context_.state.now.up;
  if (now < next_refusal_) return;
  next_refusal_ = Uptime::max();
  size_t bytes_ahead = 0;
  std::erase_if(line_, [&](const std::shared_ptr<Waiting>& waiting) {
    Submission& submission = waiting->command.submission;
    if (waiting->give_up_at > now && bytes_ahead < kMaxLineBytes && submission.HasValidBatch() &&
        !context_.engine.IsAnswered(submission)) {
      bytes_ahead += waiting->command.bytes;
      next_refusal_ = std::min(next_refusal_, waiting->give_up_at);
      return false;
    }
    submission.RefuseRest(shortage);
    Answer(waiting->command);
    return true;
  });
}

void Admission::Answer(SubmitCommand& command) {
  context_.pipeline.AfterCommit([done = std::move(command.done),
                                 receipt = context_.engine.Submit(command.submission)]() mutable {
    done(std::move(receipt));
  });
}

void Admission::ReportMemory() {
  const size_t bytes = context_.state.MemoryBytes();
  context_.environment.headroom.MemoryChanged(std::exchange(reported_memory_bytes_, bytes), bytes);
}

}  // namespace tenure::broker
