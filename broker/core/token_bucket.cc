#include "broker/core/token_bucket.h"

#include <algorithm>
#include <cmath>

#include "proto/limits.h"

namespace tenure::broker {

void TokenBucket::SetRate(const v1::Rate& rate, Uptime now, Start start) {
  // Enough that the time to commit each start doesn't slow a high rate.
  constexpr double kDefaultBurstMicroseconds = 10'000;
  const bool was_limited = limited();
  level_ = Level(now);
  level_time_ = now;
  const Duration per = rate.has_per() ? ToDuration(rate.per()) : std::chrono::seconds(1);
  tokens_per_microsecond_ = static_cast<double>(rate.count()) / static_cast<double>(per.count());
  burst_ = rate.burst() != 0
               ? static_cast<double>(rate.burst())
               : std::max(1.0, std::floor(tokens_per_microsecond_ * kDefaultBurstMicroseconds));
  if (!was_limited) level_ = start == Start::kFull ? burst_ : 0;
  level_ = std::min(level_, burst_);
}

double TokenBucket::Level(Uptime now) const {
  const auto elapsed = static_cast<double>((now - level_time_).count());
  return std::min(burst_, level_ + elapsed * tokens_per_microsecond_);
}

Uptime TokenBucket::TimeOfLevel(double tokens) const {
  if (!limited() || tokens <= level_) return {};
  const double wait = std::ceil((tokens - level_) / tokens_per_microsecond_ - 1e-6);
  if (tokens > burst_ || wait > static_cast<double>(Duration(kMaxDuration).count())) {
    return Uptime::max();
  }
  return level_time_ + Duration(static_cast<int64_t>(wait));
}

void TokenBucket::Take(uint32_t tokens, Uptime now) {
  if (!limited()) return;
  level_ = Level(now) - tokens;
  level_time_ = now;
}

}  // namespace tenure::broker
