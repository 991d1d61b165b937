// Reads a file in one task, whose result two others use.
//
//   example-read-once FILE
#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>
#include <vector>

#include "examples/scaffold.h"

namespace {

Result Read(tenure::Context& ctx) {
  std::cerr << "reading " + ctx.payload() + "\n";
  std::ifstream file(ctx.payload());
  if (!file) return tenure::NeverRetry(absl::NotFoundError("can't open " + ctx.payload()));
  return std::string(std::istreambuf_iterator<char>(file), {});
}

Result CountLines(tenure::Context& ctx) {
  const Result text = ctx.InputResult(0);
  if (!text.ok()) return text.status();
  return std::to_string(std::count(text->begin(), text->end(), '\n'));
}

Result CountWords(tenure::Context& ctx) {
  const Result text = ctx.InputResult(0);
  if (!text.ok()) return text.status();
  std::istringstream words(*text);
  return std::to_string(std::distance(std::istream_iterator<std::string>(words), {}));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) Must(absl::InvalidArgumentError("usage: example-read-once FILE"));
  const BackgroundWorker worker(
      {{"file.read", Read}, {"file.lines", CountLines}, {"file.words", CountWords}});
  tenure::Client client;

  const tenure::Task text = client.Submit("file.read", argv[1]);
  const tenure::Task lines = client.Submit("file.lines", "", {.after = {text}});
  const tenure::Task words = client.Submit("file.words", "", {.after = {text}});
  std::cout << Must(lines.Result()) << " lines, " << Must(words.Result()) << " words\n";
  return 0;
}
