#include "client/cli/line_submit.h"

#include <absl/strings/str_cat.h>

#include <string_view>
#include <utility>

namespace tenure::cli {
namespace {

// A refusal that comes sooner is of a kind that waiting doesn't cure.
constexpr std::chrono::milliseconds kShortestWaitForRoom{250};

// FNV-1a, which unlike std::hash is the same in every build.
uint64_t StableHash(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return hash;
}

}  // namespace

std::string LineKey(const std::string& key, const Line& line) {
  return absl::StrCat(key, ":", line.place, ":", absl::Hex(StableHash(*line.text)));
}

LineSubmit::LineSubmit(const Client& client, const std::string& queue, const TaskOptions& options,
                       Line line)
    : client_(client), queue_(queue), options_(options), line_(std::move(line)), task_(Send()) {}

bool LineSubmit::SendAgainIfCrowdedOut() {
  if (!absl::IsResourceExhausted(task_.Id().status())) return false;
  if (std::chrono::steady_clock::now() - send_time_ < kShortestWaitForRoom) return false;
  task_ = Send();
  return true;
}

Task LineSubmit::Send() {
  send_time_ = std::chrono::steady_clock::now();
  if (options_.idempotency_key.empty()) return client_.Submit(queue_, *line_.text, options_);
  TaskOptions keyed = options_;
  keyed.idempotency_key = LineKey(options_.idempotency_key, line_);
  return client_.Submit(queue_, *line_.text, keyed);
}

}  // namespace tenure::cli
