#include "client/cpp/failure_ledger.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <utility>

namespace tenure::sdk {
namespace {

constexpr size_t kMaxCauses = 16;

std::string FailedSubmits(size_t tasks) {
  return absl::StrCat(tasks, tasks == 1 ? " submit failed" : " submits failed");
}

}  // namespace

std::shared_ptr<FailureLedger::Unseen> FailureLedger::Add(const absl::Status& status,
                                                          size_t tasks) {
  const MutexLock lock(mutex_);
  const absl::Status filed =
      causes_.size() < kMaxCauses ? status : absl::UnknownError("for various causes");
  auto cause = std::find_if(causes_.begin(), causes_.end(), [&](const Cause& known) {
    return known.status == status || known.status == filed;
  });
  if (cause == causes_.end()) cause = causes_.insert(cause, {.status = filed});
  cause->tasks += tasks;
  *cause->unseen += tasks;
  return cause->unseen;
}

absl::Status FailureLedger::TakeSummary() {
  const std::vector<Cause> causes = Take();
  if (causes.empty()) return absl::OkStatus();
  size_t tasks = 0;
  for (const Cause& cause : causes) tasks += cause.tasks;
  const absl::Status& first = causes.front().status;
  return {first.code(), absl::StrCat(FailedSubmits(tasks),
                                     causes.size() == 1 ? ": " : "; the first: ", first.message())};
}

std::vector<std::string> FailureLedger::TakeUnseen() {
  std::vector<std::string> lines;
  for (const Cause& cause : Take()) {
    if (const size_t unseen = *cause.unseen; unseen > 0) {
      lines.push_back(absl::StrCat(FailedSubmits(unseen), ": ", cause.status.message()));
    }
  }
  return lines;
}

std::vector<FailureLedger::Cause> FailureLedger::Take() {
  const MutexLock lock(mutex_);
  return std::exchange(causes_, {});
}

}  // namespace tenure::sdk
