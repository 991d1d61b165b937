#include "broker/runtime/admission.h"

#include <algorithm>

#include "proto/limits.h"

namespace tenure::broker {
namespace {

// Past this much, a submit that finds no room is refused without waiting.
constexpr size_t kMaxWaitingBytes = 128 * kMiB;
constexpr std::chrono::milliseconds kReassuranceInterval{100};
// A commit takes no more requests once it has this many new tasks. So a flood of submits leaves
// commits short, and workers and other producers their share.
constexpr size_t kNewTasksPerCommit = 4096;
// Or this many for each worker if that is more, as each costs a message however little it gets.
constexpr size_t kNewTasksPerWorker = 64;
constexpr size_t kPayloadBytesPerCommit = 8 * kMiB;

}  // namespace

void Admission::Add(SubmitCommand command) {
  const v1::SubmitBatchesRequest& request = *command.submission.request;
  const Producer producer(request.request_id().producer(),
                          request.has_request_id() ? nullptr : command.caller);
  Line*& line = by_producer_[producer];
  if (line == nullptr) line = &lines_.emplace_back(Line{producer});
  Waiting& waiting = line->requests.emplace_back(std::move(command), prereader_);
  waiting.since = context_.state.now.up;
  if (waiting_bytes_ < kMaxWaitingBytes) waiting.patience = ToDuration(request.wait_for_room());
  waiting_bytes_ += waiting.command.bytes;
  ReadKeys(waiting);
}

// The core must remember every change of a key since the oldest read, so a long wait reads again.
void Admission::ReadKeys(Waiting& waiting) const {
  const Uptime now = context_.state.now.up;
  if (waiting.command.scoped_keys.empty() || waiting.reading.busy() || now < waiting.next_read)
    return;
  waiting.next_read = now + std::chrono::seconds(2);
  waiting.reading.ReadKeys(waiting.command.scoped_keys);
}

void Admission::Advance() {
  MeasureRoom();
  std::list<Line> served;
  for (auto next = lines_.begin(); next != lines_.end();) {
    const auto line = next++;
    const bool created = Serve(*line);
    for (Waiting& waiting : line->requests) ReadKeys(waiting);
    if (line->requests.empty()) {
      by_producer_.erase(line->producer);
      lines_.erase(line);
    } else if (created) {
      Reassure(*line);
      served.splice(served.end(), lines_, line);
    }
  }
  lines_.splice(lines_.end(), served);
}

bool Admission::Serve(Line& line) {
  const TaskNumber first = context_.state.next_task;
  for (; !line.requests.empty() && Try(line.requests.front()); line.requests.pop_front()) {
    waiting_bytes_ -= line.requests.front().command.bytes;
  }
  return context_.state.next_task != first;
}

bool Admission::IsCommitFull() const {
  const size_t workers = context_.state.leases.workers().size();
  const Changes& changes = context_.state.changes();
  return changes.payload_bytes >= kPayloadBytesPerCommit ||
         changes.new_tasks.size() >= std::max(kNewTasksPerCommit, workers * kNewTasksPerWorker);
}

// Says whether the request is done with.
bool Admission::Try(Waiting& waiting) {
  if (waiting.command.dropped != nullptr && *waiting.command.dropped) return true;
  if (waiting.reading.busy() || IsCommitFull()) return false;
  Submission& submission = waiting.command.submission;
  const Intake::Room room{
      .shortage = waiting.reading.status().ok() ? shortage_ : waiting.reading.status(),
      .may_wait = context_.state.now.up < waiting.since + waiting.patience};
  Intake::Progress progress = context_.engine.Submit(submission, waiting.reading.results(), room);
  if (progress.advanced) MeasureRoom();
  if (!progress.missing_inputs.empty())
    waiting.reading.ReadInputs(std::move(progress.missing_inputs));
  if (!progress.done) return false;

  absl::StatusOr<stored::Receipt> answer = std::move(submission.receipt);
  if (!progress.done->ok()) answer = *progress.done;
  context_.pipeline.AfterCommit(
      [done = std::move(waiting.command.done), answer = std::move(answer)]() mutable {
        done(std::move(answer));
      });
  return true;
}

void Admission::Reassure(Line& line) {
  const Uptime now = context_.state.now.up;
  if (now < line.next_reassurance || now == line.requests.front().since) return;
  line.next_reassurance = now + kReassuranceInterval;
  for (Waiting& waiting : line.requests) {
    if (waiting.command.still_waiting) waiting.since = now;
  }
  // After a reconnect, the latest request is the one whose stream is open.
  if (const auto& tell = line.requests.back().command.still_waiting)
    context_.pipeline.AfterCommit(tell);
}

void Admission::MeasureRoom() {
  Headroom& headroom = context_.environment.headroom;
  const size_t bytes = context_.engine.MemoryBytes();
  headroom.MemoryChanged(std::exchange(reported_memory_bytes_, bytes), bytes);
  if (!lines_.empty()) shortage_ = headroom.CheckRoomToSubmit();
}

}  // namespace tenure::broker
