// A rate limit. It runs on uptime, so neither a restart nor a step of the clock mints tokens.
#ifndef TENURE_BROKER_CORE_TOKEN_BUCKET_H_
#define TENURE_BROKER_CORE_TOKEN_BUCKET_H_

#include "broker/core/types.h"
#include "tenure/v1/admin.pb.h"

namespace tenure::broker {

class TokenBucket {
 public:
  // A bucket that had no rate starts full, except at a load, when what it had spent is unknown.
  enum class Start : uint8_t { kFull, kEmpty };

  void SetRate(const v1::Rate& rate, Uptime now, Start start);

  bool limited() const { return tokens_per_microsecond_ > 0; }
  double burst() const { return burst_; }
  double Level(Uptime now) const;

  // When the bucket holds that many tokens, if none is taken. Uptime::max() if that is over the
  // burst. Without a rate it is always so.
  Uptime TimeOfLevel(double tokens) const;

  // May leave it in debt.
  void Take(uint32_t tokens, Uptime now);

 private:
  double tokens_per_microsecond_ = 0;
  double burst_ = 0;
  double level_ = 0;
  Uptime level_time_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_TOKEN_BUCKET_H_
