#include "worker/command/child.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstddef>
#include <string_view>

#include "proto/limits.h"

namespace tenure::command {
namespace {

// What the new process reads and writes before exec, in the memory that it shares with the worker.
struct Handover {
  const Launch& launch;
  const Guardian& guardian;
  std::vector<char*> arguments;
  std::vector<char*> environment;
  int error = 0;
};

std::vector<char*> ArgumentArray(std::vector<std::string>& arguments) {
  std::vector<char*> array;
  array.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) array.push_back(argument.data());
  array.push_back(nullptr);
  return array;
}

std::vector<char*> EnvironmentArray(std::vector<std::string>& variables) {
  std::vector<char*> array = ArgumentArray(variables);
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string_view entry = *inherited;
    const auto hides = [name = entry.substr(0, entry.find('=') + 1)](const std::string& variable) {
      return variable.starts_with(name);
    };
    if (std::none_of(variables.begin(), variables.end(), hides)) {
      array.insert(array.end() - 1, *inherited);
    }
  }
  return array;
}

// Runs in the new process, and so makes only async-signal-safe calls.
int BecomeCommand(void* argument) {
  Handover& handover = *static_cast<Handover*>(argument);
  setpgid(0, 0);
  // This process holds the guardian's pipe open until it is listed, so it can't be missed.
  handover.guardian.Add(getpid());
  for (int i = 0; i <= kProgressDescriptor; ++i) dup2(handover.launch.files[i].get(), i);
  // If it had that number already, dup2 has left it to close on exec.
  fcntl(kProgressDescriptor, F_SETFD, 0);
  closefrom(kProgressDescriptor + 1);

  // Ignoring a signal first discards one that came for the worker's group before setpgid.
  for (const int from_terminal : {SIGINT, SIGTSTP}) std::signal(from_terminal, SIG_IGN);
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);

  execve(handover.launch.path.c_str(), handover.arguments.data(), handover.environment.data());
  handover.error = errno;
  _exit(127);
}

}  // namespace

// This is what posix_spawn does, but that has no way to tell the guardian before the command runs.
absl::StatusOr<Child> Child::Start(Launch launch, const Guardian& guardian) {
  Handover handover{launch, guardian, ArgumentArray(launch.arguments),
                    EnvironmentArray(launch.variables)};
  alignas(std::max_align_t) std::array<char, 64 * kKiB> stack;
  int exit_event = -1;

  // None of the worker's signal handlers may run in a process that shares its memory.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t pid = clone(BecomeCommand, stack.data() + stack.size(),
                          CLONE_VM | CLONE_VFORK | CLONE_PIDFD | SIGCHLD, &handover, &exit_event);
  const int clone_error = errno;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (pid < 0) return absl::ErrnoToStatus(clone_error, "can't start a process");

  Child child(guardian, pid, Descriptor(exit_event));
  if (handover.error != 0) return absl::ErrnoToStatus(handover.error, "can't run " + launch.path);
  return child;
}

Child::~Child() {
  if (pid_ != 0) Finish();
}

void Child::SignalGroup(int signal) const { killpg(pid_, signal); }

void Child::Kill() const {
  SignalGroup(SIGKILL);
  kill(pid_, SIGKILL);  // It may have moved to another group.
}

int Child::Finish() {
  // The leader is reaped last: until then, no other process can be given the group's ID.
  Kill();
  guardian_.Remove(pid_);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0));
  pid_ = 0;
  return status;
}

}  // namespace tenure::command
