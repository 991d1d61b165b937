// Shares a database's five connections between all workers. A query takes one, and a report three.
#include <algorithm>
#include <mutex>

#include "examples/scaffold.h"

namespace {

// Stands in for the database, and notes the most connections that were ever open.
class Database {
 public:
  Result Call(const tenure::Context& ctx, int connections) {
    Open(connections);
    const bool finished = ctx.SleepFor(50ms);
    Open(-connections);
    return finished ? Result("rows") : absl::CancelledError("stopped");
  }

  int most_open() {
    const std::lock_guard lock(mutex_);
    return most_open_;
  }

 private:
  void Open(int connections) {
    const std::lock_guard lock(mutex_);
    most_open_ = std::max(most_open_, open_ += connections);
  }

  std::mutex mutex_;
  int open_ = 0;
  int most_open_ = 0;
};

}  // namespace

int main() {
  Database database;
  const BackgroundWorker worker({
      {"db.query", [&](tenure::Context& ctx) { return database.Call(ctx, 1); }},
      {"db.report", [&](tenure::Context& ctx) { return database.Call(ctx, 3); }},
  });
  tenure::Client client;

  Must(tenure::Admin(client).SetLimit({"database"}, {.concurrency = 5}));
  const tenure::ScopedGroup calls(Must(client.CreateGroup()));
  for (int i = 0; i < 10; ++i) {
    calls.Submit("db.query", "", {.limits = {{.name = "database"}}});
    calls.Submit("db.report", "", {.limits = {{.name = "database", .weight = 3}}});
  }
  const auto show = [](const tenure::GroupCounts& counts) {
    std::cerr << counts.done() << " of " << counts.total << '\n';
  };
  Must(Must(calls.Join({.progress = show})).ToStatus());

  std::cout << "most connections at once: " << database.most_open() << '\n';
  return 0;
}
