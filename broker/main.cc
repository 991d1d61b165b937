// tenure-broker: opens the data, serves until SIGTERM or SIGINT, and finishes its commits.
#include <pthread.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdlib>

#include "broker/flags.h"
#include "broker/rpc/rpc_server.h"
#include "broker/runtime/directory.h"
#include "broker/store/rocks_database.h"
#include "proto/status_macros.h"

// Read by jemalloc. By default it returns each block over 8 MiB to the system at once, so that
// every large commit faults its pages in again; and it returns the rest only while the process is
// busy.
extern "C" const char* const malloc_conf = "oversize_threshold:0,background_thread:true";

namespace tenure::broker {
namespace {

// Memory is ahead of a store that has failed, so nothing in it may be acted on.
[[noreturn]] void ExitAfterStoreFailure(const absl::Status& status) {
  spdlog::critical("stopping, as the store has failed: {}", std::string(status.message()));
  std::_Exit(EXIT_FAILURE);
}

Directory::Options DirectoryOptions(const Flags& flags) {
  return {.limits = {flags.backlog_memory_bytes.value_or(AvailableMemoryBytes() / 4),
                     flags.min_free_disk_bytes},
          .retention = {std::chrono::floor<Duration>(flags.retention), flags.retention_bytes,
                        std::chrono::floor<Duration>(flags.event_retention)},
          .on_failure = ExitAfterStoreFailure};
}

// Each connection and each of RocksDB's files takes a descriptor, and the usual soft limit is
// 1,024.
void RaiseDescriptorLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

bool IsLoopback(std::string_view address) {
  return address.starts_with("127.") || address.starts_with("[::1]:") ||
         address.starts_with("localhost:");
}

absl::Status Serve(const Flags& flags) {
  // Blocked before any thread starts, so that only sigwait takes them.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGTERM);
  sigaddset(&stop_signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  RaiseDescriptorLimit();

  TENURE_ASSIGN_OR_RETURN(const auto database, OpenRocksDatabase(flags.data));
  TENURE_ASSIGN_OR_RETURN(const auto directory,
                          Directory::Open(*database, DirectoryOptions(flags)));
  TENURE_ASSIGN_OR_RETURN(const auto server, RpcServer::Start(flags.listen, *directory));
  directory->Start();
  if (!IsLoopback(server->address())) {
    spdlog::warn("anyone who can reach {} can submit, read and take tasks", server->address());
  }
  spdlog::info("listening on {} with data in {}", server->address(), flags.data);

  int signal = 0;
  sigwait(&stop_signals, &signal);
  // A second signal now ends the process at once, which loses nothing.
  pthread_sigmask(SIG_UNBLOCK, &stop_signals, nullptr);
  spdlog::info("stopping");
  directory->Stop();
  return absl::OkStatus();
}

}  // namespace
}  // namespace tenure::broker

int main(int argc, char** argv) {
  tenure::broker::Flags flags;
  if (const auto exit_status = ParseFlags(argc, argv, flags)) return *exit_status;
  spdlog::set_default_logger(spdlog::stderr_color_mt("tenure-broker"));
  spdlog::set_pattern("%Y-%m-%dT%T.%e%z %^%l%$ %v");

  const absl::Status status = tenure::broker::Serve(flags);
  if (status.ok()) return EXIT_SUCCESS;
  spdlog::error("{}", std::string(status.message()));
  return absl::IsInvalidArgument(status) ? 2 : EXIT_FAILURE;
}
