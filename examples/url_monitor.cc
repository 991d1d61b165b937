// Checks some URLs every few seconds, until Ctrl-C. The application's scope holds a scope for each
// cycle, which holds a task for each request, and ending one ends all inside it.
//
//   example-url-monitor SECONDS URL...
#include <httplib.h>

#include <vector>

#include "examples/scaffold.h"

namespace {

// "http://host:80/path" gives "http://host:80".
std::string Site(const std::string& url) {
  return url.substr(0, url.find('/', url.find("//") + 2));
}

Result Request(tenure::Context& ctx) {
  const std::string site = Site(ctx.payload());
  const std::string path = ctx.payload().substr(site.size());
  httplib::Client http(site);
  http.set_connection_timeout(5s);
  http.set_read_timeout(5s);
  const httplib::Result response = http.Get(
      path.empty() ? "/" : path, [&](const char*, size_t) { return !ctx.stop_requested(); });
  if (!response) return absl::UnavailableError(to_string(response.error()));
  return std::to_string(response->status);
}

Result Cycle(tenure::Context& ctx, const std::vector<std::string>& urls) {
  const absl::StatusOr<tenure::Group> cycle = ctx.CreateGroup({.deadline = 1min});
  if (!cycle.ok()) return cycle.status();
  for (const std::string& url : urls) {
    cycle->Submit("monitor.request", url,
                  {.timeout = 5s, .retry = {.max_attempts = 1}, .limits = {{"host", Site(url)}}});
  }
  if (const auto sealed = cycle->Seal(); !sealed.ok()) return sealed.status();
  auto url = urls.begin();
  const absl::Status read = cycle->ForEachResult([&](const auto&, const tenure::Outcome& outcome) {
    std::cout << *url++ << ' ' << (outcome.succeeded() ? outcome.result : Name(outcome.reason))
              << std::endl;
    return absl::OkStatus();
  });
  return read.ok() ? Result("") : read;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) Must(absl::InvalidArgumentError("usage: example-url-monitor SECONDS URL..."));
  const std::chrono::seconds interval(std::atoi(argv[1]));
  const std::vector<std::string> urls(argv + 2, argv + argc);

  tenure::Client client;
  const tenure::Admin admin(client);
  Must(admin.SetLimit({"host"}, {.concurrency = 2}));
  const tenure::ScopedGroup application(Must(client.CreateGroup()));
  Must(admin.SetSchedule({
      .name = "monitor",
      .interval = interval,
      .task = {"monitor.cycle", "", {.group = application.name()}},
  }));

  tenure::Worker worker({.slots = 8, .drain_time = 2s});
  worker.Handle("monitor.request", Request);
  worker.Handle("monitor.cycle", [&](tenure::Context& ctx) { return Cycle(ctx, urls); });
  Must(worker.Run());  // Until Ctrl-C. Requests under way get the drain time.

  Must(admin.DeleteSchedule("monitor"));
  return 0;  // The application's scope cancels whatever is left.
}
