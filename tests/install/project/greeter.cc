// Submits one task, runs it, and prints its result.
#include <tenure/client.h>
#include <tenure/worker.h>

#include <iostream>
#include <string>

int main() {
  tenure::Worker worker;
  worker.Handle("greet", [&](tenure::Context& ctx) -> absl::StatusOr<std::string> {
    worker.Stop();
    return "hello, " + ctx.payload();
  });

  tenure::Client client;
  const tenure::Task task = client.Submit("greet", "world");
  if (!task.Id().ok() || !worker.Run().ok()) return 1;
  std::cout << task.Result().value_or("no result") << '\n';
  return 0;
}
