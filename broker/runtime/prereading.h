// Reads what creating tasks needs from disk, and keeps it true until it has been used.
#ifndef TENURE_BROKER_RUNTIME_PREREADING_H_
#define TENURE_BROKER_RUNTIME_PREREADING_H_

#include <absl/container/btree_set.h>
#include <absl/status/status.h>

#include <memory>
#include <string>
#include <vector>

#include "broker/core/prereads.h"
#include "broker/runtime/loop_context.h"

namespace tenure::broker {

// What a loop's Prereadings share.
class Prereader {
 public:
  explicit Prereader(const LoopContext& context) : context_(context) {}

  // Call each turn, so that the core forgets the changes of keys that every read has seen.
  void Advance();

 private:
  friend class Prereading;

  const LoopContext& context_;
  // For each read of keys that is still in use, the last commit that it surely saw.
  absl::btree_multiset<CommitNumber> horizons_;
};

// For one command. Used, and destroyed, on the loop's thread, with one read at a time.
class Prereading {
 public:
  explicit Prereading(Prereader& prereader) : prereader_(prereader) {}
  Prereading(const Prereading&) = delete;
  Prereading& operator=(const Prereading&) = delete;
  ~Prereading();

  // `then` runs on the loop's thread after the read, unless this is destroyed first.
  // Reading keys again replaces the earlier read.
  void ReadKeys(
      std::vector<std::string> scoped_keys, Job then = [] {});
  void ReadInputs(
      std::vector<TaskId> ids, Job then = [] {});

  bool busy() const { return pending_ != nullptr; }
  // After an error, the results must not be used.
  const absl::Status& status() const { return status_; }
  // Without any input that has been purged or redriven since, which is then missing again.
  const Prereads& results();

 private:
  template <typename Result, typename Keep>
  auto Continuation(Keep keep, Job then);

  Prereader& prereader_;
  Prereads results_;
  absl::Status status_;
  std::optional<CommitNumber> horizon_;
  std::vector<TaskNumber> retained_;
  uint64_t stale_reads_ = 0;
  // Lives while a read is under way and wanted.
  std::shared_ptr<bool> pending_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_RUNTIME_PREREADING_H_
