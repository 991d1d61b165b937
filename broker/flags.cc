#include "broker/flags.h"

#include "program/command_line.h"

namespace tenure::broker {
namespace {

template <typename Target>
CLI::Option* AddSizeFlag(CLI::App& app, const char* name, Target& target, const char* description) {
  const auto set = [&target](uint64_t bytes) { target = bytes; };
  const auto not_negative = [](const std::string& text) {
    return text.find('-') == std::string::npos ? "" : "a size can't be negative";
  };
  return app.add_option_function<uint64_t>(name, set, description)
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true).description(""))
      ->transform(CLI::Validator(not_negative, ""))
      ->type_name("SIZE");
}

}  // namespace

std::optional<int> ParseFlags(int argc, char** argv, Flags& flags) {
  CLI::App app("Holds tasks durably, and leases them to workers.", "tenure-broker");
  app.footer(R"(Sizes are written as 500MB or 2GiB, and durations as 90s, 1h30m or 7d.

Examples:
  tenure-broker
  tenure-broker --data /var/lib/tenure --retention 7d --retention-bytes 50GB)");

  app.add_option("--listen", flags.listen, "Where to serve gRPC; port 0 picks a free one")
      ->type_name("HOST:PORT")
      ->capture_default_str()
      ->envname("TENURE_LISTEN");
  app.add_option("--data", flags.data, "The folder for all data; created if missing")
      ->type_name("DIR")
      ->capture_default_str()
      ->envname("TENURE_DATA");
  AddDurationFlag(app, "--retention", &flags.retention,
                  "How long succeeded and cancelled tasks stay, or \"forever\" [24h]")
      ->envname("TENURE_RETENTION");
  AddSizeFlag(app, "--retention-bytes", flags.retention_bytes,
              "Remove the oldest of them sooner, to keep a namespace's under this [no cap]")
      ->envname("TENURE_RETENTION_BYTES");
  AddDurationFlag(app, "--event-retention", &flags.event_retention,
                  "How long a watcher can resume, within a namespace's last 256 MiB of events [1h]")
      ->envname("TENURE_EVENT_RETENTION");
  AddSizeFlag(app, "--backlog-memory", flags.backlog_memory_bytes,
              "Submits wait while unfinished tasks take this much [a quarter of memory]")
      ->envname("TENURE_BACKLOG_MEMORY");
  AddSizeFlag(app, "--min-free-disk", flags.min_free_disk_bytes,
              "Submits wait below this much free disk, and leasing below half of it [256MiB]")
      ->envname("TENURE_MIN_FREE_DISK");
  return StartProgram(app, argc, argv);
}

}  // namespace tenure::broker
