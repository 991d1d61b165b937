#include "worker/command/guardian.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "proto/status_macros.h"
#include "worker/command/pipe.h"

namespace tenure::command {
namespace {

[[noreturn]] void Guard(std::span<std::atomic<pid_t>> groups, int lifeline,
                        const std::function<void()>& clean_up) {
  // What is aimed at the worker, by its terminal, its group or its name, must miss the guardian.
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  setsid();
  prctl(PR_SET_NAME, "tenure-guardian");

  dup2(lifeline, STDIN_FILENO);
  closefrom(STDIN_FILENO + 1);
  char never_sent = 0;
  TEMP_FAILURE_RETRY(read(STDIN_FILENO, &never_sent, 1));
  for (const pid_t group : groups) {
    if (group != 0) killpg(group, SIGKILL);
  }
  clean_up();
  _exit(0);
}

}  // namespace

absl::StatusOr<Guardian> Guardian::Start(int capacity, const std::function<void()>& clean_up) {
  static_assert(std::atomic<pid_t>::is_always_lock_free, "a lock would not be shared");
  void* memory = mmap(nullptr, capacity * sizeof(std::atomic<pid_t>), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return absl::ErrnoToStatus(errno, "mmap");
  const std::span groups(static_cast<std::atomic<pid_t>*>(memory), capacity);

  TENURE_ASSIGN_OR_RETURN(Pipe lifeline, Pipe::Open());
  const pid_t pid = fork();
  if (pid < 0) return absl::ErrnoToStatus(errno, "fork");
  if (pid == 0) Guard(groups, lifeline.read_end.get(), clean_up);
  return Guardian(groups, std::move(lifeline.write_end));
}

void Guardian::Replace(pid_t from, pid_t to) const {
  // One pass finds a free place: to get past N places takes N other commands at the same time.
  for (std::atomic<pid_t>& place : groups_) {
    pid_t expected = from;
    if (place.compare_exchange_strong(expected, to)) return;
  }
}

}  // namespace tenure::command
