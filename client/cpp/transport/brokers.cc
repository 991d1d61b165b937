#include "client/cpp/transport/brokers.h"

#include <absl/random/random.h>
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <string_view>

#include "proto/limits.h"
#include "proto/text.h"
#include "proto/validation.h"

namespace tenure::sdk {
namespace {

constexpr Duration kFirstRedialWait = std::chrono::milliseconds(20);
constexpr Duration kFirstConnectLimit = std::chrono::seconds(1);

std::string Setting(const std::string& given, const char* variable, std::string_view otherwise) {
  if (!given.empty()) return given;
  const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe)
  return std::string(value != nullptr && *value != '\0' ? value : otherwise);
}

bool IsHostCharacter(char c) {
  return absl::ascii_isalnum(c) || std::string_view("-._:[]%").find(c) != std::string_view::npos;
}

absl::Status ValidateAddress(const std::string& address) {
  const size_t colon = address.rfind(':');
  int port = 0;
  if (colon != std::string::npos && colon > 0 &&
      std::all_of(address.begin(), address.end(), IsHostCharacter) &&
      absl::SimpleAtoi(address.substr(colon + 1), &port) && port > 0 &&
      port <= std::numeric_limits<uint16_t>::max()) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat("broker address ", Quoted(address),
                                                 " is not HOST:PORT, as in ",
                                                 std::string(kDefaultAddress)));
}

}  // namespace

Brokers::Brokers(const Connection& connection)
    : addresses_(
          absl::StrSplit(Setting(connection.brokers, "TENURE_BROKER", kDefaultAddress), ',')),
      namespace_name_(Setting(connection.namespace_name, "TENURE_NAMESPACE", kDefaultNamespace)),
      status_(ValidateName("namespace", namespace_name_)) {
  for (std::string& address : addresses_) {
    absl::StripAsciiWhitespace(&address);
    status_.Update(ValidateAddress(address));
  }
}

void Brokers::NoteFailed(size_t index) {
  // Several calls may fail on one address, and must not skip the next between them.
  current_.compare_exchange_strong(index, (index + 1) % addresses_.size());
}

absl::Status Brokers::NoAnswer() const {
  return absl::UnavailableError(
      absl::StrCat("no answer from the broker at ", absl::StrJoin(addresses_, ",")));
}

Duration Redial::NextWait() {
  if (++failures_ % addresses_ != 0) return Duration::zero();
  const size_t doublings = std::min<size_t>(failures_ / addresses_ - 1, 10);
  const Duration most = std::min(kFirstRedialWait * (1 << doublings), longest_wait_);
  return Duration(absl::Uniform(absl::BitGen(), most.count() / 2, most.count()));
}

Duration Redial::connect_limit() const {
  return kFirstConnectLimit * (1 << std::min<size_t>(failures_ / addresses_, 2));
}

bool IsTransient(const absl::Status& status) {
  switch (status.code()) {
    case absl::StatusCode::kOk:
    case absl::StatusCode::kUnavailable:
    case absl::StatusCode::kAborted:
    // gRPC and proxies report a broken connection as any of these.
    case absl::StatusCode::kCancelled:
    case absl::StatusCode::kDeadlineExceeded:
    case absl::StatusCode::kInternal:
    case absl::StatusCode::kUnknown:
      return true;
    default:
      return false;
  }
}

uint64_t RandomId() {
  return absl::Uniform<uint64_t>(absl::BitGen(), 1, std::numeric_limits<uint64_t>::max());
}

}  // namespace tenure::sdk
