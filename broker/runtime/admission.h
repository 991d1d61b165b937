// The lines in which submits wait for what they need from disk, and for room. Each producer has its
// own, so its tasks stay in order and it holds up nobody else.
#ifndef TENURE_BROKER_RUNTIME_ADMISSION_H_
#define TENURE_BROKER_RUNTIME_ADMISSION_H_

#include <absl/container/flat_hash_map.h>
#include <absl/functional/any_invocable.h>
#include <absl/status/statusor.h>

#include <atomic>
#include <functional>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include "broker/core/intake.h"
#include "broker/runtime/prereading.h"

namespace tenure::broker {

struct SubmitCommand {
  Submission submission;
  // The idempotency keys of its valid batches.
  std::vector<std::string> scoped_keys;
  size_t bytes = 0;
  // Stands for the producer of a request that has no ID. It must stay the caller's until `done`.
  const void* caller = nullptr;
  // Once this is set, what is left of the request is dropped unanswered. A resend goes on from
  // there.
  std::shared_ptr<const std::atomic<bool>> dropped;
  // These run on another thread, once what they report is durable. Only a stream has the second.
  absl::AnyInvocable<void(absl::StatusOr<stored::Receipt>)> done;
  std::function<void()> still_waiting;
};

// Used on the loop's thread.
class Admission {
 public:
  Admission(const LoopContext& context, Prereader& prereader)
      : context_(context), prereader_(prereader) {}
  ~Admission() { context_.environment.headroom.MemoryChanged(reported_memory_bytes_, 0); }

  void Add(SubmitCommand command);

  // Call each turn. Admits or refuses what it can.
  void Advance();

  // If so, Advance needs a steady tick, as another namespace may be what makes room.
  bool has_waiting() const { return !lines_.empty(); }

 private:
  using Producer = std::pair<uint64_t, const void*>;

  struct Waiting {
    Waiting(SubmitCommand waiting, Prereader& prereader)
        : command(std::move(waiting)), reading(prereader) {}

    SubmitCommand command;
    Prereading reading;
    Duration patience{};
    Uptime since;
    Uptime next_read;
  };

  struct Line {
    Producer producer;
    std::list<Waiting> requests;
    Uptime next_reassurance;
  };

  // Says whether it created any task.
  bool Serve(Line& line);
  void ReadKeys(Waiting& waiting) const;
  bool IsCommitFull() const;
  bool Try(Waiting& waiting);
  void Reassure(Line& line);
  void MeasureRoom();

  const LoopContext& context_;
  Prereader& prereader_;
  // The one that has waited longest for a turn is first.
  std::list<Line> lines_;
  absl::flat_hash_map<Producer, Line*> by_producer_;
  size_t waiting_bytes_ = 0;
  size_t reported_memory_bytes_ = 0;
  absl::Status shortage_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_ADMISSION_H_
