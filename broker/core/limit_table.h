// The named limits: their settings, and a Limit for each key that is in use.
#ifndef TENURE_BROKER_CORE_LIMIT_TABLE_H_
#define TENURE_BROKER_CORE_LIMIT_TABLE_H_

#include <absl/container/btree_map.h>
#include <absl/status/status.h>

#include <deque>
#include <memory>
#include <vector>

#include "broker/core/limit.h"
#include "broker/core/state.h"
#include "broker/core/timer_queue.h"
#include "tenure/v1/admin.pb.h"

namespace tenure::broker {

class LimitTable {
 public:
  explicit LimitTable(State& state);

  // A limit stays at one address while it has a user. One with no settings holds nobody back.
  Limit& Acquire(const LimitKey& key);
  void Release(Limit& limit);

  // Why a new task can't make this claim, if it can't.
  absl::Status CheckUse(const v1::LimitUse& use) const;

  // Both are durable, and take effect on waiting tasks.
  absl::Status Update(const LimitKey& key, const v1::LimitSettings& changes);
  bool Delete(const LimitKey& key);

  bool HasSettings(const LimitKey& key) const { return definitions_.contains(key); }
  size_t configured() const { return definitions_.size(); }
  v1::Limit Describe(const LimitKey& key) const;
  // Up to `most` of the keys after that one which have settings or are in use.
  std::vector<LimitKey> KeysAfter(const LimitKey& key, size_t most) const;

  // Says that the gate's waiting tasks may be able to pass.
  void Stir(Gate& gate);
  bool has_stirred() const { return !stirred_.empty(); }
  // Calls `review` on each stirred gate until it returns false, which leaves that gate stirred.
  void ReviewStirred(absl::FunctionRef<bool(Gate&)> review);
  // Stirs the limit's bucket then.
  void SetTimer(Limit& limit, Uptime time);

  bool FireTimer();
  Uptime NextDue() const { return timers_.NextDue(); }

  size_t MemoryBytes() const { return 512 * (limits_.size() + definitions_.size()); }

 private:
  struct Definition {
    v1::LimitSettings settings;
    // Never taken from. A key that comes into use starts with a copy.
    TokenBucket fresh_bucket;
  };

  const Definition* FindDefinition(const LimitKey& key) const;
  v1::LimitSettings SettingsInForce(const LimitKey& key) const;
  void Reconfigure(const LimitKey& changed);
  void DropIfIdle(Limit& limit);

  State& state_;
  absl::btree_map<LimitKey, Definition> definitions_;
  absl::btree_map<LimitKey, std::unique_ptr<Limit>> limits_;
  std::deque<Gate*> stirred_;
  TimerQueue<Uptime, std::pair<uint64_t, Limit*>> timers_;
  uint64_t serials_ = 0;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_LIMIT_TABLE_H_
