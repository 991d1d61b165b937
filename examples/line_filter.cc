// Prints the lines of standard input that contain a word, as an observer hears of them.
//
//   example-line-filter WORD < FILE
#include "examples/scaffold.h"

int main(int argc, char** argv) {
  if (argc != 2) Must(absl::InvalidArgumentError("usage: example-line-filter WORD < FILE"));
  const auto keep_if_it_matches = [word = std::string(argv[1])](tenure::Context& ctx) -> Result {
    return ctx.payload().find(word) == std::string::npos ? "" : ctx.payload() + "\n";
  };
  const BackgroundWorker worker({{"line.filter", keep_if_it_matches}});
  tenure::Client client;
  const tenure::ScopedGroup lines(Must(client.CreateGroup()));

  const tenure::Observer observer = {
      .next =
          [](const tenure::Event& event) { std::cout << (event.task ? event.task->result : ""); },
      .error = [](const absl::Status& error) { std::cerr << "lost track: " << error << '\n'; },
      .done = [] { std::cout << "done\n"; },
  };
  const tenure::Subscription watch = Must(client.Watch(
      {.group = lines.name(), .states = {tenure::TaskState::kSucceeded}, .include_results = true},
      observer));

  for (std::string line; std::getline(std::cin, line);) lines.Submit("line.filter", line);
  Must(lines.Seal());
  return watch.Wait().ok() ? 0 : 1;
}
