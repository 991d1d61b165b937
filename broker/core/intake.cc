#include "broker/core/intake.h"

#include <algorithm>

#include "proto/status_macros.h"

namespace tenure::broker {

// One try at a request's remaining batches, which makes one piece of its receipt.
class Intake::Pass {
 public:
  Pass(Intake& intake, Submission& submission, const Prereads& prereads, const Room& room)
      : intake_(intake),
        maker_(intake.maker_),
        submission_(submission),
        prereads_(prereads),
        room_(room) {
    piece_.set_batches_done(submission.receipt.batches_done());
    piece_.set_tasks_done(submission.receipt.tasks_done());
  }

  stored::Receipt Run(std::vector<TaskId>& missing) && {
    auto& batches = *submission_.request->mutable_batches();
    for (auto batch = batches.begin() + piece_.batches_done(); batch != batches.end(); ++batch) {
      absl::Status refusal = InvalidityOf(piece_.batches_done());
      refusal.Update(room_.shortage);
      if (refusal.ok()) {
        maker_.FindMissingInputs(batch->tasks(), prereads_, missing);
        if (!missing.empty()) break;
        refusal = Take(*batch);
      }
      if (absl::IsResourceExhausted(refusal) && room_.may_wait) break;
      if (!refusal.ok()) Refuse(refusal);
      piece_.set_batches_done(piece_.batches_done() + 1);
      piece_.set_tasks_done(piece_.tasks_done() + batch->tasks_size());
    }
    maker_.Flush(prereads_);
    // One read then serves the rest of the request too.
    for (int place = static_cast<int>(piece_.batches_done()) + 1;
         !missing.empty() && place < batches.size(); ++place) {
      if (InvalidityOf(place).ok())
        maker_.FindMissingInputs(batches[place].tasks(), prereads_, missing);
    }
    return std::move(piece_);
  }

 private:
  absl::Status InvalidityOf(uint32_t place) const {
    const auto& invalid = submission_.invalid;
    const auto before = [place](const auto& entry) { return entry.first < place; };
    const auto found = std::partition_point(invalid.begin(), invalid.end(), before);
    return found != invalid.end() && found->first == place ? found->second : absl::OkStatus();
  }

  absl::Status Take(v1::Batch& batch) {
    TaskMaker::Origin origin{.tethered = submission_.tethered, .time_left = submission_.time_left};
    if (batch.has_parent()) {
      maker_.Flush(prereads_);
      TENURE_ASSIGN_OR_RETURN(origin.group, intake_.parents_.ScopeOf(batch.parent()));
      origin.scope = origin.group;
    }
    TENURE_RETURN_IF_ERROR(maker_.Check(*batch.mutable_tasks(), origin, prereads_));
    const std::vector<Caps::Need> needs = intake_.caps_.NeedsOf(batch.tasks(), prereads_);
    for (const Caps::Need& need : needs) {
      if (intake_.caps_.Fits(need)) continue;
      absl::Status refusal = intake_.caps_.WhyNot(need);
      if (absl::IsResourceExhausted(refusal)) submission_.waits_for = need;
      return refusal;
    }

    const auto& made = maker_.Add(*batch.mutable_tasks(), origin, prereads_);
    // Caps and ancestors can be checked only against tasks that exist.
    if (!needs.empty() || batch.has_parent()) maker_.Flush(prereads_);
    uint32_t index = piece_.tasks_done();
    for (const auto& [id, created] : made) {
      if (created) {
        AppendToRuns(id, *piece_.mutable_created());
      } else {
        stored::ExistingTask& existing = *piece_.add_existing();
        existing.set_index(index);
        existing.set_incarnation(Raw(id.incarnation));
        existing.set_task(Raw(id.number));
      }
      if (batch.has_parent() && intake_.parents_.IsBlockedByAncestor(id)) {
        piece_.add_blocked_by_ancestor(index);
      }
      ++index;
    }
    return absl::OkStatus();
  }

  void Refuse(const absl::Status& cause) {
    v1::Refusal* last = piece_.refusals().empty() ? nullptr : &*piece_.mutable_refusals()->rbegin();
    if (last == nullptr || last->first_batch() + last->batch_count() != piece_.batches_done() ||
        last->message() != cause.message()) {
      last = piece_.add_refusals();
      last->set_first_batch(piece_.batches_done());
      last->set_code(static_cast<int32_t>(cause.code()));
      last->set_message(std::string(cause.message()));
    }
    last->set_batch_count(last->batch_count() + 1);
  }

  Intake& intake_;
  TaskMaker& maker_;
  Submission& submission_;
  const Prereads& prereads_;
  const Room& room_;
  stored::Receipt piece_;
};

absl::Status Intake::Resume(Submission& submission) const {
  const v1::SubmitBatchesRequest& request = *submission.request;
  stored::Receipt& receipt = submission.receipt;
  TENURE_ASSIGN_OR_RETURN(const stored::Receipt* earlier,
                          state_.producers.Find(request.request_id()));
  if (receipt.task_count() == 0) {
    for (const v1::Batch& batch : request.batches()) {
      receipt.set_task_count(receipt.task_count() + batch.tasks_size());
    }
  }
  if (earlier == nullptr || earlier->batches_done() <= receipt.batches_done()) {
    return absl::OkStatus();
  }
  uint32_t tasks_done = 0;
  const int batches_done = static_cast<int>(earlier->batches_done());
  for (int i = 0; i < std::min(batches_done, request.batches_size()); ++i) {
    tasks_done += request.batches(i).tasks_size();
  }
  if (earlier->task_count() != receipt.task_count() || batches_done > request.batches_size() ||
      earlier->tasks_done() != tasks_done) {
    return absl::FailedPreconditionError("this request_id was used before, for other tasks");
  }
  receipt = *earlier;
  return absl::OkStatus();
}

Intake::Progress Intake::Submit(Submission& submission, const Prereads& prereads,
                                const Room& room) {
  if (room.may_wait && submission.waits_for && !caps_.Fits(*submission.waits_for)) return {};
  submission.waits_for.reset();
  if (absl::Status status = Resume(submission); !status.ok()) return {.done = std::move(status)};

  Progress progress;
  const v1::SubmitBatchesRequest& request = *submission.request;
  stored::Receipt piece = Pass(*this, submission, prereads, room).Run(progress.missing_inputs);
  if (piece.batches_done() > submission.receipt.batches_done()) {
    progress.advanced = true;
    if (!piece.created().empty()) state_.changes().messages.push_back(submission.request);
    submission.receipt.MergeFrom(piece);
    // A refusal is recorded too, so that a delayed copy of the request can't make it untrue.
    if (request.has_request_id()) {
      *piece.mutable_request_id() = request.request_id();
      piece.set_task_count(submission.receipt.task_count());
      state_.Record([&](stored::Record& record) { *record.mutable_answered() = piece; });
    }
  }
  if (static_cast<int>(piece.batches_done()) == request.batches_size()) {
    progress.done = absl::OkStatus();
  }
  return progress;
}

bool Intake::ExpireProducer() {
  const std::optional<uint64_t> producer = state_.producers.PopIdle(state_.now.up);
  if (!producer) return false;
  state_.Record([&](stored::Record& record) { record.set_producer_expired(*producer); });
  return true;
}

}  // namespace tenure::broker
