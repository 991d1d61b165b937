// Makes users' bytes fit for a Protobuf string or a message.
#ifndef TENURE_PROTO_TEXT_H_
#define TENURE_PROTO_TEXT_H_

#include <string>
#include <string_view>

namespace tenure {

bool IsUtf8(std::string_view bytes);

// Valid UTF-8 of at most kMaxErrorBytes. Longer text keeps its two ends, around a note of its size
// and the limit. Applying it twice changes nothing more.
std::string ErrorText(std::string_view bytes);

// The start of `bytes` in quotes, with all but printable ASCII escaped, for an error or a log line.
std::string Quoted(std::string_view bytes);

}  // namespace tenure

#endif  // TENURE_PROTO_TEXT_H_
