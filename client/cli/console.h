// Results go to standard output, and all else to standard error.
#ifndef TENURE_CLIENT_CLI_CONSOLE_H_
#define TENURE_CLIENT_CLI_CONSOLE_H_

#include <absl/status/status.h>

#include <string>
#include <string_view>

namespace tenure::cli {

// DATA_LOSS, for a failure to read standard input or write standard output, with errno's cause.
absl::Status StreamError(std::string_view what);

// Fails if standard output is not open for writing, so that a command can stop before it acts.
absl::Status CheckOutput();

// Writes `bytes` to standard output, unchanged and unbuffered. Gives CANCELLED if a caught Ctrl-C
// cuts the write short.
absl::Status Print(std::string_view bytes);

// Writes "tenure: MESSAGE" to standard error, through Printable.
void Report(std::string_view message);

// `text`, and a newline if it is not empty and lacks one.
std::string AsLines(std::string text);

// For standard output: `bytes` unchanged, or through Printable if that is a terminal.
std::string PrintableOnTerminal(const std::string& bytes);

// Makes users' text safe for a terminal. Control characters become escapes such as \x1b, as does
// every byte past ASCII if the text is not UTF-8. Lines after the first are indented by `indent`,
// so that none can pass for the program's own.
std::string Printable(std::string_view text, size_t indent = 2);

}  // namespace tenure::cli

#endif  // TENURE_CLIENT_CLI_CONSOLE_H_
