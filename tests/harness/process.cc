#include "tests/harness/process.h"

#include <absl/strings/str_join.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <future>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "tests/harness/checked.h"

namespace tenure::harness {
namespace {

// A file, unlike a pipe, needs no reader and never blocks the child.
int CaptureFile() {
  const int file = Checked(memfd_create("capture", MFD_CLOEXEC), "memfd_create");
  Checked(fcntl(file, F_SETFL, O_APPEND), "fcntl");
  return file;
}

std::string Contents(int file) {
  struct stat about {};
  Checked(fstat(file, &about), "fstat");
  std::string bytes(about.st_size, '\0');
  bytes.resize(Checked(pread(file, bytes.data(), bytes.size(), 0), "pread"));
  return bytes;
}

void WriteFully(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    bytes.remove_prefix(Checked(write(file, bytes.data(), bytes.size()), "write"));
  }
}

std::optional<std::string> FindLine(const std::string& output, std::string_view text) {
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line) && !lines.eof();) {
    if (line.find(text) != std::string::npos) return line;
  }
  return std::nullopt;
}

std::vector<char*> Pointers(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Returns the child's ID, or an error number negated.
pid_t SpawnMortal(std::vector<std::string> command, std::vector<std::string> environment,
                  const std::array<int, 3>& standard_files) {
  command.insert(command.begin(), {"setpriv", "--pdeathsig", "KILL", "--"});
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with("TENURE_")) environment.emplace_back(*entry);
  }

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  for (int i = 0; i < 3; ++i) posix_spawn_file_actions_adddup2(&files, standard_files[i], i);
  posix_spawn_file_actions_addclosefrom_np(&files, 3);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t pid = 0;
  const int error = posix_spawnp(&pid, command[0].c_str(), &files, &attributes,
                                 Pointers(command).data(), Pointers(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error == 0 ? pid : -error;
}

// Leaves the child unreaped, so that its ID can't pass to a process that is not ours.
int AwaitStatus(pid_t pid) {
  siginfo_t end{};
  TEMP_FAILURE_RETRY(waitid(P_PID, pid, &end, WEXITED | WNOWAIT));
  return end.si_code == CLD_EXITED ? end.si_status : 128 + end.si_status;
}

}  // namespace

std::string ProgramPath(std::string_view name) {
  return TENURE_PROGRAM_FOLDER "/" + std::string(name);
}

Process::Process(const std::vector<std::string>& command, const ProcessOptions& options)
    : name_(absl::StrJoin(command, " ")), out_(CaptureFile()), err_(CaptureFile()) {
  int child_input = -1;
  if (options.piped_input) {
    std::signal(SIGPIPE, SIG_IGN);
    std::array<int, 2> ends{};
    Checked(pipe2(ends.data(), O_CLOEXEC), "pipe2");
    child_input = ends[0];
    input_ = ends[1];
  } else {
    child_input = CaptureFile();
    WriteFully(child_input, options.input);
    Checked(lseek(child_input, 0, SEEK_SET), "lseek");
  }

  // The kernel kills the child when the thread that started it ends, so that thread must last.
  std::promise<pid_t> promise;
  std::future<pid_t> spawned = promise.get_future();
  parent_ = std::thread([&, promise = std::move(promise)]() mutable {
    const pid_t pid = SpawnMortal(command, options.environment, {child_input, out_, err_});
    promise.set_value(pid);
    if (pid > 0) status_ = AwaitStatus(pid);
  });
  pid_ = spawned.get();
  close(child_input);
  if (pid_ < 0) {
    parent_.join();
    throw std::system_error(-pid_, std::generic_category(), name_);
  }
}

Process::~Process() {
  Signal(SIGKILL);
  parent_.join();
  waitpid(pid_, nullptr, 0);
  CloseInput();
  close(out_);
  close(err_);
}

std::string Process::out() const { return Contents(out_); }

std::string Process::err() const { return Contents(err_); }

void Process::Write(std::string_view bytes) const { WriteFully(input_, bytes); }

void Process::CloseInput() {
  if (input_ >= 0) close(std::exchange(input_, -1));
}

std::string Process::WaitForLine(std::string_view text) const {
  const std::string what = name_ + " prints \"" + std::string(text) + "\"";
  std::optional<std::string> line;
  WaitUntil(what, [&] {
    const bool ended = !running();
    line = FindLine(err(), text);
    if (!line) line = FindLine(out(), text);
    return line || ended;
  });
  if (!line) throw std::runtime_error("expected that " + what + ", but it ended with:\n" + err());
  return *line;
}

void Process::Signal(int signal) const { kill(pid_, signal); }

int Process::Wait(std::chrono::nanoseconds bound) const {
  const auto ended = [this] { return !running(); };
  WaitUntil(name_ + " ends", ended, bound);
  return status_;
}

Finished RunToEnd(const std::vector<std::string>& command, const ProcessOptions& options) {
  const Process process(command, options);
  const int status = process.Wait();
  return {.status = status, .out = process.out(), .err = process.err()};
}

}  // namespace tenure::harness
